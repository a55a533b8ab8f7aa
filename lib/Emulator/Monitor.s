# The program that qemu runs. It calls whatever function the host asks for, so
# that all else, from loading a library to reading files, stays on the host.
#
# A message is eight arguments and a request, in 64 bits each. From the host, a
# request is the address to call, or 0 to return from a callback. To the host,
# it is the number of a callback, or 0 when a call has returned. Each thread has
# its own socket, in tp.
#
# WORD is the size of a pointer, BASE the address of this text, and CHANNEL the
# socket of the first thread. Only the base instruction set is used.

        .equ MESSAGE, 72
        .equ FRAME, 80
        .equ READ, 63
        .equ WRITE, 64
        .equ EXIT_GROUP, 94

        .macro either wide, narrow, operands:vararg
        .if WORD == 8
        \wide \operands
        .else
        \narrow \operands
        .endif
        .endm

# Loads or stores the message at sp, with the request in t1.
        .macro message wide, narrow
        .irp index, 0, 1, 2, 3, 4, 5, 6, 7
        either \wide, \narrow, a\index, 8 * \index(sp)
        .endr
        either \wide, \narrow, t1, 64(sp)
        .endm

        .macro transfer direction
        mv a0, tp
        mv a1, sp
        li a2, MESSAGE
        li a7, \direction
        ecall
        bne a0, a2, hang_up
        .endm

# The text is a whole ELF file with one segment, so it needs no linker.
file:   .ascii "\177ELF"
        .byte WORD / 4, 1, 1
        .zero 9
        .half 2, 243                    # ET_EXEC, EM_RISCV
        .word 1
        either .quad, .word, BASE + (start - file), segment - file, 0
        .word 0
        .half segment - file, start - segment, 1, 0, 0, 0
segment:
        .word 1                         # PT_LOAD
        .if WORD == 8
        .word 5                         # PF_R | PF_X
        .quad 0, BASE, BASE, end - file, end - file, 4096
        .else
        .word 0, BASE, BASE, end - file, end - file, 5, 4096
        .endif

start:  li tp, CHANNEL
thread: li t1, 0
serve:  addi sp, sp, -FRAME
        either sd, sw, ra, MESSAGE(sp)
1:      message sd, sw
        transfer WRITE
        transfer READ
        message ld, lw
        beqz t1, 2f
        jalr t1
        li t1, 0
        j 1b
2:      either ld, lw, ra, MESSAGE(sp)
        addi sp, sp, FRAME
nothing:
        ret

hang_up:
        li a0, 0
        li a7, EXIT_GROUP
syscall:
        ecall
        ret

# As `syscall`, for a clone. The new thread starts to serve.
spawn:  ecall
        beqz a0, thread
        ret

# Functions of two instructions each, whose bodies the host runs.
callbacks:
        .irp number, 1, 2, 3, 4
        li t1, \number
        j serve
        .endr

# These two count towards a model's instructions, so they move whole words where
# they can, as a C library's do.
memcpy: mv t0, a0
        add a2, a0, a2
        or t1, a0, a1
        or t1, t1, a2
        andi t1, t1, WORD - 1
        beq t0, a2, nothing
        bnez t1, 2f
1:      either ld, lw, t1, 0(a1)
        either sd, sw, t1, 0(t0)
        addi a1, a1, WORD
        addi t0, t0, WORD
        bne t0, a2, 1b
        ret
2:      lbu t1, 0(a1)
        sb t1, 0(t0)
        addi a1, a1, 1
        addi t0, t0, 1
        bne t0, a2, 2b
        ret

memset: mv t0, a0
        add a2, a0, a2
        or t1, a0, a2
        andi t1, t1, WORD - 1
        andi a1, a1, 255
        or t1, t1, a1
        beq t0, a2, nothing
        bnez t1, 2f
1:      either sd, sw, zero, 0(t0)
        addi t0, t0, WORD
        bne t0, a2, 1b
        ret
2:      sb a1, 0(t0)
        addi t0, t0, 1
        bne t0, a2, 2b
        ret
end:
