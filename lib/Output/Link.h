//===- Link.h - Joining code, weights and the runner ------------*- C++ -*-===//

#ifndef INGOT_LIB_OUTPUT_LINK_H
#define INGOT_LIB_OUTPUT_LINK_H

#include "Model.h"
#include "ingot/Output/Output.h"

namespace mlir::ingot {

/// Joins the parts of one model into an object file, in which the hidden
/// symbols that they define are local.
FailureOr<SmallString<0>> joinObjects(ArrayRef<StringRef> parts, Location loc);

/// Links an AMD GPU's `object` into the code object that its driver loads.
FailureOr<std::string> linkCodeObject(StringRef object, Location loc);

/// Links the object file `code` with the model's weights into a library, an
/// object or a program at `path`.
LogicalResult linkModel(const Model &model, StringRef code,
                        const OutputOptions &options, StringRef path,
                        Timer timer);

} // namespace mlir::ingot

#endif // INGOT_LIB_OUTPUT_LINK_H
