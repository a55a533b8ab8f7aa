// Runs a model of one input and one output on qemu's virt board. Prints the
// output and then the bytes of stack that the call took, in hexadecimal.

#include "model.h"

#define UART ((volatile char *)0x10000000)
#define POWER ((volatile uint32_t *)0x100000)

enum { STACK_WATCHED = 1 << 16, UNTOUCHED = 0xA5, TRAPPED = 100 };

__asm__(".pushsection .rodata\n"
        ".balign 8\n"
        "input: .incbin \"input.bin\"\n"
        ".popsection");
extern const char input[];

static _Alignas(8) char output[MODEL_OUTPUT_OUTPUT0_BYTES];
static _Alignas(INGOT_ARENA_ALIGNMENT) char arena[MODEL_ARENA_BYTES(1)];

void *memcpy(void *to, const void *from, size_t bytes) {
  while (bytes--)
    ((char *)to)[bytes] = ((const char *)from)[bytes];
  return to;
}

void *memset(void *to, int value, size_t bytes) {
  while (bytes--)
    ((char *)to)[bytes] = (char)value;
  return to;
}

/// qemu exits with `status`.
static void powerOff(uint32_t status) {
  *POWER = status ? status << 16 | 0x3333 : 0x5555;
}

__attribute__((aligned(4))) static void handleTrap(void) { powerOff(TRAPPED); }

static void print(const void *data, size_t bytes) {
  for (const unsigned char *next = data; bytes--; ++next) {
    *UART = "0123456789abcdef"[*next >> 4];
    *UART = "0123456789abcdef"[*next & 15];
  }
  *UART = '\n';
}

int main(void) {
  __asm__ volatile("csrw mtvec, %0" : : "r"(handleTrap));
  volatile unsigned char *top;
  __asm__ volatile("mv %0, sp" : "=r"(top));
  for (int depth = 1; depth <= STACK_WATCHED; ++depth)
    top[-depth] = UNTOUCHED;

  const void *inputs[] = {input};
  void *outputs[] = {output};
  int status = model_run(arena, sizeof arena, NULL, inputs, outputs, NULL);

  int32_t stack = STACK_WATCHED;
  while (top[-stack] == UNTOUCHED)
    --stack;
  print(output, sizeof output);
  print(&stack, sizeof stack);
  powerOff(status);
}
