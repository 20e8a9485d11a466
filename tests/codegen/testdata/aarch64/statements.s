nop; yield; wfe; wfi; sev; sevl; csdb; paciasp; autiasp; xpaclri; isb; isb sy; clrex; ret; ret x3; br x16; blr x9
svc #0; svc 0x80; brk #0xf000; hlt #1; udf #2; hint #34; dmb ish; dmb ishld; dsb sy; dsb #11; .inst 0xd503201f
mrs x0, cntvct_el0; mrs x1, TPIDR_EL0; mrs x2, s3_3_c14_c0_2; msr fpcr, x3; msr nzcv, xzr; mrs x4, midr_el1; mrs x5, ctr_el0
mrs x0, cntfrq_el0; mrs x0, cntpct_el0; mrs x0, pmccntr_el0; mrs x0, tpidrro_el0; mrs x0, fpsr; mrs x0, dczid_el0
mrs x0, id_aa64pfr0_el1; mrs x0, id_aa64pfr1_el1; mrs x0, id_aa64isar0_el1; mrs x0, id_aa64isar1_el1; mrs x0, id_aa64mmfr2_el1
dc zva, x1; dc cvac, x2; dc cvau, x3; dc civac, x4; ic ivau, x5
mov x1, x2; mov w1, wzr; mov x0, sp; mov sp, x9; mov x0, lr; mov x1, fp; mov w0, #5; mov w0, #-2; mov x0, #0x5555555555555555
add x1, x2, x3; adds w1, w2, w3; sub x1, x2, x3, lsl #4; subs w1, w2, w3, asr 31; add x1, x2, #4095; add sp, sp, #0x1000; sub w1, w2, #-1
cmp x1, x2; cmp w1, #7; cmp sp, #16; cmn x1, #1; cmp x1, x2, lsr #3; tst w1, #0xff; tst x1, x2; neg x1, x2; negs w1, w2; mvn w1, w2
and x1, x2, #0xfff0; and sp, x1, #-16; ands w1, w2, #1; orr x1, x2, x3, ror #9; eor w1, w2, w3; bic x1, x2, x3; orn w1, w2, w3; eon x1, x2, x3
adc x1, x2, xzr; adcs w1, w2, w3; sbc x1, x2, x3; sbcs x1, x2, x3; cset w1, cs; cset x1, le; csel x1, x2, x3, mi
lsl x1, x2, x3; lsr w1, w2, w3; asr x1, x2, x3; ror w1, w2, w3; lsl w1, w2, #5; lsl x1, x2, #0; lsr x1, x2, #63; asr w1, w2, #1; ror x1, x2, #13
mul w1, w2, w3; umulh x1, x2, x3; smulh x1, x2, x3; madd x1, x2, x3, x4; msub w1, w2, w3, w4; udiv x1, x2, x3; sdiv w1, w2, w3
clz x1, x2; rbit w1, w2; rev w1, w2; rev x1, x2
ldr x1, [x2]; ldr w1, [sp, #12]; str x1, [x2, #-8]; ldrb w1, [x2, 1]; strh w1, [x2, #2]; ldr d8, [x0, #8]; str q1, [x0, #32]; ldr s1, [x0]
str x30, [sp, #-16]!; ldr x30, [sp], #16; ldrb w1, [x2], #-1
stp x29, x30, [sp, #-32]!; ldp x29, x30, [sp], #32; stp d8, d9, [x0, #16]; ldp w1, w2, [x3]; ldp q0, q1, [x3, #-1024]
ldar x1, [x2]; ldarb w1, [x2]; stlr w1, [sp]; stlrh w1, [x2]; ldxr w1, [x2]; ldaxrb w1, [x2]; stxr w0, x1, [x2]; stlxrh w0, w1, [x2]
ldxp x1, x2, [x3]; ldaxp w1, w2, [x3]; stxp w0, x1, x2, [x3]; stlxp w0, x1, x2, [x3]
1: nop; b.eq 1b; bne 2f; cbz w1, 1b; cbnz x1, 2f; tbz x1, #40, 1b; tbnz w1, #3, 2f; nop; b 1b
2: ret
