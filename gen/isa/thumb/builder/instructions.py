"""The instruction table: one Kernel method for each mnemonic.

Operands come in the order of the assembly syntax, without the destination. Only the pass that
reorders needs to know of the GE flags, and it tells them by the mnemonic.
"""

from falconet.isa.thumb.builder.shapes import (
    Binary,
    Compare,
    Load,
    LoadMultiple,
    LoadPair,
    LongAccumulate,
    LongMultiply,
    Move,
    Plain,
    Shifter,
    Store,
    StoreMultiple,
    StorePair,
    Update,
)


class Instructions:
    # Arithmetic and logic; the last operand is an immediate or a shifted register.
    add, adc, sub = Binary(), Binary(), Binary()
    sbc, rsb, and_ = Binary(), Binary(), Binary()
    bic, orr, orn = Binary(), Binary(), Binary()
    eor = Binary()
    adds, adcs, subs = Binary(s=True), Binary(s=True), Binary(s=True)
    sbcs, rsbs, ands = Binary(s=True), Binary(s=True), Binary(s=True)
    bics, orrs, orns = Binary(s=True), Binary(s=True), Binary(s=True)
    eors = Binary(s=True)
    mov, mvn = Move(), Move()
    movs, mvns = Move(s=True), Move(s=True)
    cmp, cmn, tst = Compare(), Compare(), Compare()
    teq = Compare()
    lsl, lsr, asr = Shifter(), Shifter(), Shifter()
    ror, rrx = Shifter(), Shifter()
    lsls, lsrs, asrs = Shifter(s=True), Shifter(s=True), Shifter(s=True)
    rors, rrxs = Shifter(s=True), Shifter(s=True)

    # Bits and fields.
    clz, rbit, rev = Plain(1), Plain(1), Plain(1)
    rev16, revsh = Plain(1), Plain(1)
    ubfx, sbfx = Plain(3), Plain(3)
    bfi, bfc, movt = Update(), Update(), Update()
    usat, ssat, usat16 = Plain(2), Plain(2), Plain(2)
    ssat16 = Plain(2)
    sxtb, sxth, sxtb16 = Plain(1), Plain(1), Plain(1)
    uxtb, uxth, uxtb16 = Plain(1), Plain(1), Plain(1)
    sxtab, sxtah, sxtab16 = Plain(2), Plain(2), Plain(2)
    uxtab, uxtah, uxtab16 = Plain(2), Plain(2), Plain(2)
    pkhbt, pkhtb, sel = Plain(2), Plain(2), Plain(2)

    # Multiplication.
    mul, smmul, smmulr = Plain(2), Plain(2), Plain(2)
    smulwb, smulwt, smulbb = Plain(2), Plain(2), Plain(2)
    smulbt, smultb, smultt = Plain(2), Plain(2), Plain(2)
    smuad, smuadx, smusd = Plain(2), Plain(2), Plain(2)
    smusdx = Plain(2)
    mla, mls, smmla = Plain(3), Plain(3), Plain(3)
    smmlar, smmls, smmlsr = Plain(3), Plain(3), Plain(3)
    smlawb, smlawt, smlabb = Plain(3), Plain(3), Plain(3)
    smlabt, smlatb, smlatt = Plain(3), Plain(3), Plain(3)
    smlad, smladx, smlsd = Plain(3), Plain(3), Plain(3)
    smlsdx = Plain(3)
    umull, smull = LongMultiply(), LongMultiply()
    umlal, umaal, smlal = LongAccumulate(), LongAccumulate(), LongAccumulate()
    smlalbb, smlalbt, smlaltb = LongAccumulate(), LongAccumulate(), LongAccumulate()
    smlaltt, smlald, smlaldx = LongAccumulate(), LongAccumulate(), LongAccumulate()
    smlsld, smlsldx = LongAccumulate(), LongAccumulate()

    # Lanes and saturation.
    sadd16, ssub16, sasx = Plain(2), Plain(2), Plain(2)
    ssax, sadd8, ssub8 = Plain(2), Plain(2), Plain(2)
    uadd16, usub16, uasx = Plain(2), Plain(2), Plain(2)
    usax, uadd8, usub8 = Plain(2), Plain(2), Plain(2)
    qadd16, qsub16, qasx = Plain(2), Plain(2), Plain(2)
    qsax, qadd8, qsub8 = Plain(2), Plain(2), Plain(2)
    uqadd16, uqsub16, uqasx = Plain(2), Plain(2), Plain(2)
    uqsax, uqadd8, uqsub8 = Plain(2), Plain(2), Plain(2)
    shadd16, shsub16, shasx = Plain(2), Plain(2), Plain(2)
    shsax, shadd8, shsub8 = Plain(2), Plain(2), Plain(2)
    uhadd16, uhsub16, uhasx = Plain(2), Plain(2), Plain(2)
    uhsax, uhadd8, uhsub8 = Plain(2), Plain(2), Plain(2)
    qadd, qsub, qdadd = Plain(2), Plain(2), Plain(2)
    qdsub, usad8 = Plain(2), Plain(2)
    usada8 = Plain(3)

    # Memory.
    ldr, ldrh, ldrsh = Load(), Load(), Load()
    ldrb, ldrsb = Load(), Load()
    str, strh, strb = Store(), Store(), Store()
    ldrd = LoadPair()
    strd = StorePair()
    ldm, ldmdb = LoadMultiple(), LoadMultiple()
    stm, stmdb = StoreMultiple(), StoreMultiple()
