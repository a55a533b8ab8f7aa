/*===- Clock.h - A clock that counts instructions ------------------*- C
 * -*-===*/

#ifndef INGOT_TEST_WORK_CLOCK_H
#define INGOT_TEST_WORK_CLOCK_H

/* A system call that Linux lacks. Clock.c answers it by writing the number of
   instructions so far, in 64 bits, to the descriptor that is its argument. */
#define INGOT_READ_CLOCK 0x10000

#endif /* INGOT_TEST_WORK_CLOCK_H */
