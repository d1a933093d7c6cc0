"""Names from earlier and later versions of MLIR, and what the bundled includes call them."""

_EARLIER = {
    "OpTrait": "Trait",
    "NoSideEffect": "NoMemoryEffect",
    "RecursiveSideEffects": "RecursiveMemoryEffects",
    "Confined": "ConfinedAttr",
    "OpBuilderDAG": "OpBuilder",
}
_LATER = {
    "EnumInfo": "EnumAttrInfo",
    "EnumCase": "EnumAttrCaseInfo",
    "BitEnumCaseBase": "BitEnumAttrCaseBase",
    **{
        f"I{width}{kind}{part}": f"I{width}{kind}Attr{part}"
        for width in (8, 16, 32, 64)
        for kind in ("Enum", "BitEnum")
        for part in ("", "Case", "CaseBit", "CaseNone")
    },
    "IntProp": "IntProperty",
    "SignlessIntegerOrIndexLike": "SignlessIntegerLike",
    "SignlessIntegerOrIndexOrFloatLike": "SignlessIntegerOrFloatLike",
    "VectorOfNonZeroRankOf": "VectorOf",
    "AnyVectorOfNonZeroRank": "AnyVector",
    "IsVectorOfNonZeroRankTypePred": "IsVectorTypePred",
    "FixedVectorOfAnyRank": "FixedVectorOf",
    "AnyFixedVectorOfAnyRank": "AnyFixedVector",
    "IsFixedVectorOfAnyRankTypePred": "IsFixedVectorTypePred",
    "ScalableVectorOfAnyRank": "ScalableVectorOf",
    "AnyScalableVectorOfAnyRank": "AnyScalableVector",
    "DenseArrayMinCt": "ArrayMinCount",
    "DenseArrayMaxCt": "ArrayMaxCount",
}
RENAMED = _EARLIER | _LATER
