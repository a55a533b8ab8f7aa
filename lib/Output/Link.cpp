//===- Link.cpp - Joining code and weights --------------------------------===//

#include "Link.h"

#include "WeightsObject.h"
#include "ingot/Output/ScratchFolder.h"
#include "lld/Common/Driver.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

LLD_HAS_DRIVER(elf)

using namespace mlir;
using namespace mlir::ingot;

static LogicalResult runLld(ArrayRef<std::string> inputs, bool isShared,
                            const std::string &path, Location loc) {
  SmallVector<const char *> arguments = {"ld.lld", "--threads=1",
                                         // A full disk would be a SIGBUS.
                                         "--no-mmap-output-file", "-o",
                                         path.c_str()};
  if (isShared)
    arguments.append({"-shared", "-Bsymbolic", "-znow", "-zlrodata-after-bss"});
  else
    arguments.push_back("-r");
  for (const std::string &input : inputs)
    arguments.push_back(input.c_str());

  std::string messages;
  llvm::raw_string_ostream os(messages);
  if (lld::lldMain(arguments, os, os, {{lld::Gnu, &lld::elf::link}}).retCode)
    return emitError(loc, "cannot link: ") << StringRef(messages).trim();
  return success();
}

FailureOr<SmallString<0>> ingot::joinObjects(ArrayRef<StringRef> parts,
                                             Location loc) {
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(loc);
  if (!scratch)
    return failure();
  SmallVector<std::string> files;
  for (StringRef part : parts) {
    files.push_back(scratch->addFile(std::to_string(files.size()) + ".o"));
    if (failed(writeFile(files.back(), loc, part)))
      return failure();
  }
  std::string joinedFile = scratch->addFile("joined.o");
  if (failed(runLld(files, /*isShared=*/false, joinedFile, loc)))
    return failure();

  // Two models in one program may both have a kernel of some name.
  llvm::objcopy::ConfigManager config;
  config.ELF.LocalizeHidden = true;
  SmallString<0> bytes;
  llvm::raw_svector_ostream os(bytes);
  auto joined = llvm::object::createBinary(joinedFile);
  if (llvm::Error error =
          joined ? executeObjcopyOnBinary(config, *joined->getBinary(), os)
                 : joined.takeError())
    return emitError(loc, "cannot link: ") << toString(std::move(error));
  return bytes;
}

FailureOr<std::string> ingot::linkCodeObject(StringRef object, Location loc) {
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(loc);
  if (!scratch)
    return failure();
  std::string input = scratch->addFile("kernels.o");
  std::string output = scratch->addFile("kernels.hsaco");
  if (failed(writeFile(input, loc, object)) ||
      failed(runLld(input, /*isShared=*/true, output, loc)))
    return failure();
  auto linked = llvm::MemoryBuffer::getFile(output);
  if (!linked)
    return emitError(loc, "cannot link: ") << linked.getError().message();
  return (*linked)->getBuffer().str();
}

/// Copies the file `linked` to `path`, with the weights in place of their stub.
static LogicalResult addWeights(const Model &model, StringRef linked,
                                StringRef path) {
  auto image = llvm::WritableMemoryBuffer::getFile(linked);
  if (!image)
    return emitError(model.loc, "cannot link: ") << image.getError().message();
  if (failed(writeFile(path, model.loc, [&](raw_ostream &os) {
        return writeWithWeights(model, (*image)->getBuffer(), os);
      })))
    return failure();
  // A library is executable by custom, but loads as well if it is not.
  if (auto permissions = llvm::sys::fs::getPermissions(linked))
    std::ignore = llvm::sys::fs::setPermissions(path, *permissions);
  return success();
}

LogicalResult ingot::linkModel(const Model &model, StringRef code,
                               const OutputOptions &options, StringRef path,
                               Timer timer) {
  TimingScope linking = timer.nest("link");
  std::unique_ptr<ScratchFolder> scratch = ScratchFolder::create(model.loc);
  if (!scratch)
    return failure();
  SmallVector<std::string> objects = {scratch->addFile("code.o"),
                                      scratch->addFile("weights.o")};
  if (failed(writeFile(objects[0], model.loc, code)) ||
      failed(writeFile(objects[1], model.loc, [&](raw_ostream &os) {
        return writeWeightsStub(model, code, os);
      })))
    return failure();
  bool isShared = options.kind == OutputKind::Shared;
  if (isShared && model.target.isRISCV()) {
    objects.push_back(scratch->addFile("weights.ld"));
    if (failed(writeFile(objects.back(), model.loc, kWeightsLastScript)))
      return failure();
  }
  std::string linked = scratch->addFile("linked");
  if (failed(runLld(objects, isShared, linked, model.loc)))
    return failure();
  linking.stop();

  TimingScope packing = timer.nest("weights");
  if (options.kind != OutputKind::Executable)
    return addWeights(model, linked, path);
  std::string object = scratch->addFile("model.o");
  if (failed(addWeights(model, linked, object)))
    return failure();
  packing.stop();

  TimingScope building = timer.nest("program");
  return writeProgram(object, model.name, options.sanitizer, path, model.loc);
}
