// Compares what the GPU runtime declares of a driver with the vendor's header.
// To compile this is the test, and running it compares the numbers.

#ifdef INGOT_GPU_HIP
#include <hip/hip_runtime_api.h>
#else
#include <cuda.h>
#endif

#include "Driver.h"

#include <stdio.h>

#define QUOTE(text) #text
#define EXPAND(text) QUOTE(text)

#define CHECK_CALL(member, symbol, parameters)                                 \
  _Static_assert(__builtin_types_compatible_p(__typeof__(symbol),              \
                                              DriverResult parameters),        \
                 #member);
DRIVER_CALLS(CHECK_CALL)

static int differs(const char *name, intptr_t theirs, intptr_t ours) {
  if (theirs != ours)
    printf("%s is %ld, not %ld\n", name, (long)theirs, (long)ours);
  return theirs != ours;
}

int main(void) {
  int problems = 0;
#define CHECK_CONSTANT(name, theirs, value)                                    \
  problems += differs(#theirs, (intptr_t)(theirs), name);
#define CHECK_ERROR(theirs, value, status)                                     \
  problems += differs(#theirs, theirs, value);
  DRIVER_CONSTANTS(CHECK_CONSTANT)
  DRIVER_ERRORS(CHECK_ERROR)

  // A header maps a name to the latest version's symbol, which the test expects
  // the runtime to ask for as it stands.
#define PRINT_CALL(member, symbol, parameters) puts(EXPAND(symbol));
  DRIVER_CALLS(PRINT_CALL)
  return problems;
}
