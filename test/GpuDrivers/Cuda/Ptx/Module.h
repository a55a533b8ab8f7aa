// A PTX module, with each of its kernels decoded.

#ifndef INGOT_TEST_PTX_MODULE_H
#define INGOT_TEST_PTX_MODULE_H

#include "Ptx/Kernel.h"
#include "Ptx/Lexer.h"
#include "Ptx/Memory.h"

#include <map>
#include <string>

namespace ptx {

struct Module {
  /// Allocates the module's variables in `memory`. Throws a `Fault`.
  Module(std::string_view text, Memory &memory, unsigned lanes);

  /// Releases a variable with its module.
  struct Release {
    void operator()(Span *span) const;
    Memory *memory;
  };

  /// The number in `.target sm_80`.
  unsigned architecture = 0;
  std::map<std::string, Kernel, std::less<>> kernels;
  std::map<std::string, std::unique_ptr<Span, Release>, std::less<>> globals;
};

/// What a module declares, while its text is at hand.
struct Declarations {
  struct Function {
    std::vector<Variable> results, parameters;
    /// Just after the opening brace.
    Lexer body;
  };

  std::map<std::string_view, Function> functions;
  std::map<std::string_view, Variable> shared;
  std::map<std::string_view, uint64_t> addresses;
};

/// Fills in `kernel` from the function of its name, inlining what that calls.
void decodeKernel(Kernel &kernel, const Declarations &declarations);

} // namespace ptx

#endif // INGOT_TEST_PTX_MODULE_H
