package combine

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

var (
	shifts     = []op.Code{op.G_SHL, op.G_LSHR, op.G_ASHR}
	logic      = []op.Code{op.G_AND, op.G_OR, op.G_XOR}
	extensions = []op.Code{op.G_ANYEXT, op.G_ZEXT, op.G_SEXT}
	minMax     = []op.Code{op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX}
	divisions  = []op.Code{op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM}
	floatOps   = []op.Code{op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV}
	floatMins  = []op.Code{op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM}
)

func join(first []op.Code, more ...op.Code) []op.Code { return slices.Concat(first, more) }

func integerOps() []op.Code {
	return slices.Concat(shifts, logic, minMax, divisions, []op.Code{op.G_ADD, op.G_SUB, op.G_PTR_ADD})
}

// Identities are the rules that drop an instruction in favour of a value that exists already.
func Identities() []Row {
	return []Row{
		On(absorbingZero(1), slices.Concat(shifts, divisions, []op.Code{op.G_MUL})...),
		On(sameInputs, op.G_SELECT, op.G_AND, op.G_OR),
		On(pointerRoundTrip, op.G_INTTOPTR, op.G_PTRTOINT),
		On(anyExtOfTrunc, op.G_ANYEXT),
		On(addOfDifference, op.G_ADD),
		On(repackedPair, op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC),
		On(halfOfPair, op.G_TRUNC),
	}
}

// Neutrals are more such rules, for a neutral constant or an operation that undoes another.
func Neutrals() []Row {
	return []Row{
		On(rightIdentity(0), join(shifts, op.G_ADD, op.G_SUB, op.G_OR, op.G_XOR, op.G_PTR_ADD, op.G_ROTL,
			op.G_ROTR)...),
		On(rightIdentity(1), op.G_MUL),
		On(absorbingZero(2), op.G_MUL),
		On(nestedSExtInReg, op.G_SEXT_INREG),
		On(undoes(op.G_FNEG), op.G_FNEG),
		On(undoes(op.G_BITCAST), op.G_BITCAST),
		On(undoes(op.G_FPEXT), op.G_FPTRUNC),
		On(floatIdentity, op.G_FADD, op.G_FMUL),
	}
}

// CastChains are the rules for an extension or truncation of another.
func CastChains() []Row {
	return []Row{
		On(truncOfExtension, op.G_TRUNC), On(extensionOfExtension, extensions...), On(extensionOfTrunc, op.G_SEXT),
	}
}

// AfterBanks are the other shared rules that stay useful once registers have banks.
func AfterBanks() []Row {
	return []Row{
		On(unmergeOfMerge, op.G_UNMERGE_VALUES),
		On(unmergeOfConstant, op.G_UNMERGE_VALUES),
		On(unmergeOfUndef, op.G_UNMERGE_VALUES),
		On(zExtOfKnownTrunc, op.G_ZEXT),
		On(offsetChain, op.G_PTR_ADD),
		On(redundantMask, op.G_AND),
		On(foldExtension, extensions...),
	}
}

// Shapes are the rules that recognise an exact tree of instructions. They go after those of General.
func Shapes() []Row {
	return slices.Concat([]Row{
		On(cancelInSum, op.G_ADD),
		On(cancelInDifference, op.G_SUB),
		On(gatherConstants, op.G_ADD, op.G_SUB),
		On(subToAdd, op.G_SUB),
		On(mulByMinusOne, op.G_MUL),
		On(idempotent, op.G_FREEZE, op.G_FABS, op.G_FCANONICALIZE),
		On(bothZero, op.G_AND, op.G_OR),
		On(selectToMinMax, op.G_SELECT),
		On(reverseOfShift, op.G_BITREVERSE),
		On(absOfNegation, op.G_FABS),
		On(foldFloatUnary, op.G_FNEG, op.G_FABS, op.G_FPTRUNC, op.G_FSQRT, op.G_FLOG2),
		On(mergeToExtension, op.G_MERGE_VALUES),
		On(truncOfConstantOp, op.G_TRUNC),
		On(castOfSelect, op.G_ZEXT, op.G_ANYEXT, op.G_TRUNC),
		On(extractOfKnownVector, op.G_EXTRACT_VECTOR_ELT),
		On(needlessInsert, op.G_INSERT_VECTOR_ELT),
		On(funnelByZero, op.G_FSHL, op.G_FSHR),
	}, CastChains(), Neutrals(), []Row{
		On(mulToShift, op.G_MUL),
		On(shiftOut, shifts...),
		On(selectOnUndef, op.G_SELECT),
		On(extensionOfTrunc, op.G_ZEXT),
		On(truncOfBuildVector, op.G_TRUNC),
		On(foldTrunc, op.G_TRUNC),
		On(sExtInRegOfPositive, op.G_SEXT_INREG),
		On(needlessFreeze, op.G_FREEZE),
		On(freezeInput, op.G_FREEZE),
		On(constantOnRight, op.G_ICMP, op.G_FCMP),
	})
}

// General are the rules of both the combiner before the legalizer and the one after it.
func General() []Row {
	return slices.Concat([]Row{
		On(propagateCopy, op.COPY),
		On(addToPointer, op.G_ADD),
		On(insertsToBuildVector, op.G_INSERT_VECTOR_ELT),
		On(extractAllLanes, op.G_BUILD_VECTOR),
		On(extendingLoad, op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD),
		On(maskedLoad, op.G_AND),
		On(loadOneLane, op.G_EXTRACT_VECTOR_ELT),
	}, undefRules(), Identities(), []Row{
		On(extendPhiInputs, op.G_PHI),
		On(addOfNegation, op.G_ADD),
		On(hoistLogic, logic...),
		On(reassociateOffsets, op.G_PTR_ADD),
		On(reassociateSum, op.G_ADD),
		On(offsetChain, op.G_PTR_ADD),
		On(knownCompare, op.G_ICMP),
		On(compareOfBoolean, op.G_ICMP),
		On(compareWithOwnTerm, op.G_ICMP),
		On(shiftsToSExtInReg, op.G_ASHR),
		On(signExtendedLoad, op.G_SEXT_INREG),
		On(shiftBeforeExtension, op.G_SHL),
		On(narrowUnderMask, op.G_AND),
		On(knownSelect, op.G_SELECT),
		On(selectOfConstants, op.G_SELECT),
		On(selectOfBooleans, op.G_SELECT),
		On(redundantMask, op.G_AND, op.G_OR),
		On(redundantSExtInReg, op.G_SEXT_INREG),
		On(remainderToMask, op.G_UREM),
		On(zExtOfKnownTrunc, op.G_ZEXT),
		On(truncOfShift, op.G_TRUNC),
		On(invertCompares, op.G_XOR),
		On(invertBranch, op.G_BR),
		On(unmergeOfMerge, op.G_UNMERGE_VALUES),
		On(unmergeOfConstant, op.G_UNMERGE_VALUES),
		On(unmergeOfUndef, op.G_UNMERGE_VALUES),
		On(unmergeToTrunc, op.G_UNMERGE_VALUES),
		On(unmergeOfZExt, op.G_UNMERGE_VALUES),
		On(mergeOfUnmerge, op.G_MERGE_VALUES),
		On(constantPointer, op.G_PTR_ADD),
		On(nestedMasks, op.G_AND),
		On(overflowingMulByConstant, op.G_UMULO, op.G_SMULO),
		On(noCarryIn, op.G_UADDE, op.G_SADDE, op.G_USUBE, op.G_SSUBE),
		On(minMaxWithNaN, floatMins...),
		On(xorOfOwnMask, op.G_XOR),
		On(offsetFromNull, op.G_PTR_ADD),
		On(shiftChain, join(shifts, op.G_SSHLSAT, op.G_USHLSAT)...),
		On(shiftOfShiftedLogic, join(shifts, op.G_SSHLSAT, op.G_USHLSAT)...),
		On(joinLoads, op.G_OR),
		On(pairDivisions, divisions...),
		On(orToFunnel, op.G_OR),
		On(funnelToRotate, op.G_FSHL, op.G_FSHR),
		On(funnelOvershift, op.G_FSHL, op.G_FSHR),
		On(distributeShift, op.G_SHL),
		On(fieldFromSExtInReg, op.G_SEXT_INREG),
		On(fieldFromMask, op.G_AND),
		On(fieldFromShifts, op.G_LSHR, op.G_ASHR),
		On(fieldFromShiftedMask, op.G_LSHR, op.G_ASHR),
		On(foldBinary, slices.Concat(integerOps(), floatOps, []op.Code{op.G_MUL})...),
		On(foldFused, op.G_FMA, op.G_FMAD),
		On(foldExtension, extensions...),
		On(highProductToShift, op.G_UMULH),
		On(cancelNegations, join(floatOps, op.G_FMA, op.G_FMAD)...),
		On(maskDropsOr, op.G_AND),
		On(fuseSum, op.G_FADD),
		On(fuseDifference, op.G_FSUB),
		On(foldIntoSelect, slices.Concat(integerOps(), floatOps, floatMins, []op.Code{op.G_FREM})...),
		On(divideByPowerOfTwo, op.G_UDIV, op.G_SDIV),
		On(unsignedDivideByConstant, op.G_UDIV, op.G_UREM),
		On(signedDivideByConstant, op.G_SDIV),
		On(differenceOfOwnTerm, op.G_SUB),
		On(selectToFloatMinMax, op.G_SELECT),
		On(subtractionFromZero, op.G_FSUB),
		On(commuteInteger, slices.Concat(logic, minMax, []op.Code{
			op.G_ADD, op.G_MUL, op.G_UADDO, op.G_SADDO, op.G_UMULO, op.G_SMULO, op.G_UMULH, op.G_SMULH, op.G_UADDSAT,
			op.G_SADDSAT,
		})...),
		On(commuteFloat, join(floatMins, op.G_FADD, op.G_FMUL, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE)...),
		On(joinRangeTests, op.G_AND, op.G_OR),
		On(joinFloatTests, op.G_AND, op.G_OR),
		On(negatedMinMax, op.G_SUB),
		On(expandIntegerPower, op.G_FPOWI),
		On(flattenConcat, op.G_CONCAT_VECTORS),
		On(simplifyAddOverflow, op.G_UADDO, op.G_SADDO),
		On(knownSubOverflow, op.G_USUBO, op.G_SSUBO),
	})
}
