//===- Proto.cpp - The messages of an ONNX file ---------------------------===//
//
// Each case is the number of a field in onnx.proto.
//
//===----------------------------------------------------------------------===//

#include "Proto.h"

#include "Builder.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Endian.h"

#include <protozero/pbf_reader.hpp>

using namespace mlir;
using namespace mlir::ingot::from_onnx;
using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

/// Graphs nest through attributes. This bounds every recursion over them.
static constexpr int kMaxGraphDepth = 32;

/// protozero only asserts that a field has the form that it is read as.
static void expectWire(const pbf_reader &field, Wire wire) {
  require(field.wire_type() == wire,
          "the file is damaged, or is not an ONNX model: field " +
              Twine(field.tag()) + " has the wrong form");
}

static StringRef readBytes(pbf_reader &field) {
  expectWire(field, Wire::length_delimited);
  protozero::data_view view = field.get_view();
  return {view.data(), view.size()};
}

static int64_t readInt(pbf_reader &field) {
  expectWire(field, Wire::varint);
  return field.get_int64();
}

/// Reads one element of a repeated field, or a packed run of them.
static void readVarints(pbf_reader &field, function_ref<void(uint64_t)> add) {
  if (field.wire_type() != Wire::length_delimited)
    return add(readInt(field));
  for (uint64_t value : field.get_packed_uint64())
    add(value);
}

/// The same for elements of a fixed size, whose bytes it returns.
static StringRef readFixed(pbf_reader &field, Wire wire) {
  if (field.wire_type() != wire)
    return readBytes(field);
  const char *start = field.data().data();
  field.skip();
  return {start, static_cast<size_t>(field.data().data() - start)};
}

/// Calls `visit` at each field of a message, and skips those that it leaves.
static void forEachField(StringRef message,
                         function_ref<void(uint32_t, pbf_reader &)> visit) {
  pbf_reader field(message.data(), message.size());
  while (field.next()) {
    size_t unread = field.length();
    visit(field.tag(), field);
    if (field.length() == unread)
      field.skip();
  }
}

/// Returns the last field `tag` of a message, which is text or a message.
static std::optional<StringRef> findBytes(StringRef message, uint32_t tag) {
  std::optional<StringRef> found;
  forEachField(message, [&](uint32_t current, pbf_reader &field) {
    if (current == tag)
      found = readBytes(field);
  });
  return found;
}

static std::optional<int64_t> findInt(StringRef message, uint32_t tag) {
  std::optional<int64_t> found;
  forEachField(message, [&](uint32_t current, pbf_reader &field) {
    if (current == tag)
      found = readInt(field);
  });
  return found;
}

static StringRef findText(StringRef message, uint32_t tag) {
  return findBytes(message, tag).value_or("");
}

static StringRef findDomain(StringRef message, uint32_t tag) {
  StringRef domain = findText(message, tag);
  return domain == "ai.onnx" ? "" : domain;
}

static proto::Tensor parseTensor(StringRef message) {
  proto::Tensor tensor{.name = findText(message, 8),
                       .dataType = findInt(message, 2).value_or(0),
                       .isExternal = findInt(message, 14) == 1};
  forEachField(message, [&](uint32_t tag, pbf_reader &field) {
    switch (tag) {
    case 1:
      return readVarints(field, [&](uint64_t n) { tensor.dims.push_back(n); });
    case 4:
    case 9:
      return tensor.chunks.push_back(readFixed(field, Wire::fixed32));
    case 10:
      return tensor.chunks.push_back(readFixed(field, Wire::fixed64));
    case 5:
    case 7:
    case 11:
      return readVarints(field,
                         [&](uint64_t n) { tensor.varints.push_back(n); });
    case 13: {
      StringRef entry = readBytes(field);
      tensor.external[findText(entry, 1)] = findText(entry, 2);
      return;
    }
    default:
      return;
    }
  });
  return tensor;
}

static proto::Graph parseGraph(StringRef message, int depth);

static proto::Attribute parseAttribute(StringRef message, int depth) {
  proto::Attribute attribute{findText(message, 1), findText(message, 21)};
  forEachField(message, [&](uint32_t tag, pbf_reader &field) {
    switch (tag) {
    case 2:
    case 7:
      for (StringRef bytes = readFixed(field, Wire::fixed32); bytes.size() >= 4;
           bytes = bytes.drop_front(4))
        attribute.floats.push_back(llvm::bit_cast<float>(
            llvm::support::endian::read32le(bytes.begin())));
      return;
    case 3:
    case 8:
      return readVarints(field,
                         [&](uint64_t n) { attribute.ints.push_back(n); });
    case 4:
    case 9:
      return attribute.strings.push_back(readBytes(field));
    case 5:
      attribute.tensor =
          std::make_shared<proto::Tensor>(parseTensor(readBytes(field)));
      return;
    case 6:
      attribute.graph = std::make_shared<proto::Graph>(
          parseGraph(readBytes(field), depth + 1));
      return;
    default:
      return;
    }
  });

  // A writer that follows proto3 leaves out a single value that is zero.
  int64_t type = findInt(message, 20).value_or(0);
  if (type == 1 && attribute.floats.empty())
    attribute.floats.push_back(0);
  if (type == 2 && attribute.ints.empty())
    attribute.ints.push_back(0);
  if (type == 3 && attribute.strings.empty())
    attribute.strings.emplace_back();
  return attribute;
}

static proto::Node parseNode(StringRef message, int depth) {
  proto::Node node{findText(message, 3), findText(message, 4),
                   findDomain(message, 7), findText(message, 8)};
  forEachField(message, [&](uint32_t tag, pbf_reader &field) {
    if (tag == 1 || tag == 2)
      (tag == 1 ? node.inputs : node.outputs).push_back(readBytes(field));
    else if (tag == 5)
      node.attributes.push_back(parseAttribute(readBytes(field), depth));
  });
  for (StringRef output : node.outputs)
    if (node.name.empty())
      node.name = output;
  return node;
}

static proto::ValueInfo parseValueInfo(StringRef message) {
  StringRef tensorType = findText(findText(message, 2), 1);
  proto::ValueInfo info{findText(message, 1),
                        findInt(tensorType, 1).value_or(0)};
  if (std::optional<StringRef> shape = findBytes(tensorType, 2)) {
    info.shape = SmallVector<proto::Dimension>();
    forEachField(*shape, [&](uint32_t tag, pbf_reader &field) {
      if (tag != 1)
        return;
      StringRef dimension = readBytes(field);
      info.shape->push_back({findInt(dimension, 1), findText(dimension, 2)});
    });
  }
  return info;
}

static proto::Graph parseGraph(StringRef message, int depth) {
  require(depth <= kMaxGraphDepth, "the model's graphs nest too deeply");
  proto::Graph graph;
  forEachField(message, [&](uint32_t tag, pbf_reader &field) {
    if (tag == 1)
      graph.nodes.push_back(parseNode(readBytes(field), depth));
    else if (tag == 5)
      graph.initializers.push_back(parseTensor(readBytes(field)));
    else if (tag == 11 || tag == 12)
      (tag == 11 ? graph.inputs : graph.outputs)
          .push_back(parseValueInfo(readBytes(field)));
    require(tag != 15, "sparse initializers are not supported");
  });
  return graph;
}

static void addOpset(proto::Opsets &opsets, StringRef message) {
  opsets[findDomain(message, 1)] = findInt(message, 2).value_or(0);
}

static proto::Function parseFunction(StringRef message) {
  proto::Function function{findText(message, 1), findDomain(message, 10),
                           findText(message, 13)};
  forEachField(message, [&](uint32_t tag, pbf_reader &field) {
    if (tag == 4 || tag == 5)
      (tag == 4 ? function.body.inputs : function.body.outputs)
          .push_back({readBytes(field)});
    else if (tag == 7)
      function.body.nodes.push_back(parseNode(readBytes(field), 0));
    else if (tag == 9)
      addOpset(function.opsets, readBytes(field));
    else if (tag == 11)
      function.defaults.push_back(parseAttribute(readBytes(field), 0));
  });
  return function;
}

proto::Model proto::parseModel(StringRef bytes) try {
  std::optional<StringRef> graph = findBytes(bytes, 7);
  require(graph.has_value(),
          "the file holds no graph: it is damaged, or is not an ONNX model");
  Model model{parseGraph(*graph, 0)};
  forEachField(bytes, [&](uint32_t tag, pbf_reader &field) {
    if (tag == 8)
      addOpset(model.opsets, readBytes(field));
    else if (tag == 25)
      model.functions.push_back(parseFunction(readBytes(field)));
  });
  require(!model.opsets.empty(),
          "the file names no opset: it is truncated or damaged");
  return model;
} catch (const protozero::end_of_buffer_exception &) {
  refuse("the file is truncated or damaged, or is not an ONNX model");
} catch (const protozero::exception &) {
  refuse("the file is damaged, or is not an ONNX model");
}
