package combine

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir/op"
)

var (
	shifts     = []op.Code{op.G_SHL, op.G_LSHR, op.G_ASHR}
	allShifts  = join(shifts, op.G_SSHLSAT, op.G_USHLSAT)
	logic      = []op.Code{op.G_AND, op.G_OR, op.G_XOR}
	extensions = []op.Code{op.G_ANYEXT, op.G_ZEXT, op.G_SEXT}
	minMax     = []op.Code{op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX}
	divisions  = []op.Code{op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM}
	floatOps   = []op.Code{op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV}
	floatMins  = []op.Code{op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM}
	loads      = []op.Code{op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD}
	// constants are what an integer constant, or a vector of them, may come from.
	constants = []op.Code{
		op.G_CONSTANT, op.COPY, op.G_INTTOPTR, op.G_TRUNC, op.G_SEXT, op.G_ZEXT, op.G_BUILD_VECTOR,
		op.G_BUILD_VECTOR_TRUNC,
	}
)

func join(first []op.Code, more ...op.Code) []op.Code { return slices.Concat(first, more) }

func integerOps() []op.Code {
	return slices.Concat(shifts, logic, minMax, divisions, []op.Code{op.G_ADD, op.G_SUB, op.G_PTR_ADD})
}

// Identities are the rules that drop an instruction in favour of a value that exists already.
func Identities() []Row {
	return []Row{
		On(absorbingZero(1), slices.Concat(shifts, divisions, []op.Code{op.G_MUL})...).Over(constants...),
		On(sameInputs, op.G_SELECT, op.G_AND, op.G_OR),
		On(pointerRoundTrip, op.G_INTTOPTR, op.G_PTRTOINT).Over(op.G_INTTOPTR, op.G_PTRTOINT),
		On(anyExtOfTrunc, op.G_ANYEXT).Over(op.G_TRUNC),
		On(addOfDifference, op.G_ADD).Over(op.G_SUB),
		On(repackedPair, op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC),
		On(halfOfPair, op.G_TRUNC).Over(op.G_BITCAST, op.G_LSHR),
	}
}

// Neutrals are more such rules, for a neutral constant or an operation that undoes another.
func Neutrals() []Row {
	return []Row{
		On(rightIdentity(0), join(shifts, op.G_ADD, op.G_SUB, op.G_OR, op.G_XOR, op.G_PTR_ADD, op.G_ROTL,
			op.G_ROTR)...).Over(constants...),
		On(rightIdentity(1), op.G_MUL).Over(constants...),
		On(absorbingZero(2), op.G_MUL).Over(constants...),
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
		On(truncOfExtension, op.G_TRUNC).Over(extensions...),
		On(extensionOfExtension, extensions...).Over(extensions...),
		On(extensionOfTrunc, op.G_SEXT).Over(op.G_TRUNC),
	}
}

// AfterBanks are the other shared rules that stay useful once registers have banks.
func AfterBanks() []Row {
	return []Row{
		On(unmergeOfMerge, op.G_UNMERGE_VALUES),
		On(unmergeOfConstant, op.G_UNMERGE_VALUES).Over(op.G_CONSTANT, op.G_FCONSTANT),
		On(unmergeOfUndef, op.G_UNMERGE_VALUES).Over(op.G_IMPLICIT_DEF),
		On(zExtOfKnownTrunc, op.G_ZEXT).Over(op.G_TRUNC),
		On(offsetChain, op.G_PTR_ADD).Over(op.G_PTR_ADD),
		On(redundantMask, op.G_AND),
		On(foldExtension, extensions...).Over(op.G_CONSTANT),
	}
}

// Shapes are the rules that recognise an exact tree of instructions. They go after those of General.
func Shapes() []Row {
	return slices.Concat([]Row{
		On(cancelInSum, op.G_ADD).Over(op.G_SUB),
		On(cancelInDifference, op.G_SUB),
		On(gatherConstants, op.G_ADD, op.G_SUB).Over(op.G_CONSTANT),
		On(subToAdd, op.G_SUB),
		On(mulByMinusOne, op.G_MUL).Over(constants...),
		On(idempotent, op.G_FREEZE, op.G_FABS, op.G_FCANONICALIZE),
		On(bothZero, op.G_AND, op.G_OR).Over(op.G_ICMP),
		On(selectToMinMax, op.G_SELECT).Over(op.G_ICMP),
		On(reverseOfShift, op.G_BITREVERSE),
		On(absOfNegation, op.G_FABS),
		On(foldFloatUnary, op.G_FNEG, op.G_FABS, op.G_FPTRUNC, op.G_FSQRT, op.G_FLOG2),
		On(mergeToExtension, op.G_MERGE_VALUES),
		On(truncOfConstantOp, op.G_TRUNC).Over(join(logic, op.G_ADD, op.G_SUB, op.G_MUL)...),
		On(castOfSelect, op.G_ZEXT, op.G_ANYEXT, op.G_TRUNC).Over(op.G_SELECT),
		On(extractOfKnownVector, op.G_EXTRACT_VECTOR_ELT),
		On(needlessInsert, op.G_INSERT_VECTOR_ELT),
		On(funnelByZero, op.G_FSHL, op.G_FSHR),
	}, CastChains(), Neutrals(), []Row{
		On(mulToShift, op.G_MUL),
		On(shiftOut, shifts...),
		On(selectOnUndef, op.G_SELECT).Over(op.G_IMPLICIT_DEF),
		On(extensionOfTrunc, op.G_ZEXT).Over(op.G_TRUNC),
		On(truncOfBuildVector, op.G_TRUNC).Over(op.G_BUILD_VECTOR),
		On(foldTrunc, op.G_TRUNC).Over(op.G_CONSTANT),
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
		On(addToPointer, op.G_ADD).Over(op.G_PTRTOINT),
		On(insertsToBuildVector, op.G_INSERT_VECTOR_ELT),
		On(extractAllLanes, op.G_BUILD_VECTOR),
		On(extendingLoad, loads...),
		On(maskedLoad, op.G_AND).Over(loads...),
		On(loadOneLane, op.G_EXTRACT_VECTOR_ELT),
	}, undefRules(), Identities(), []Row{
		On(extendPhiInputs, op.G_PHI),
		On(addOfNegation, op.G_ADD).Over(op.G_SUB),
		On(hoistLogic, logic...).
			Over(slices.Concat(extensions, shifts, []op.Code{op.G_TRUNC, op.G_AND})...),
		On(reassociateOffsets, op.G_PTR_ADD).Over(op.G_PTR_ADD, op.G_ADD),
		On(reassociateSum, op.G_ADD).Over(op.G_ADD),
		On(offsetChain, op.G_PTR_ADD).Over(op.G_PTR_ADD),
		On(knownCompare, op.G_ICMP),
		On(compareOfBoolean, op.G_ICMP),
		On(compareWithOwnTerm, op.G_ICMP).Over(op.G_ADD, op.G_SUB, op.G_XOR),
		On(shiftsToSExtInReg, op.G_ASHR).Over(op.G_SHL),
		On(signExtendedLoad, op.G_SEXT_INREG),
		On(shiftBeforeExtension, op.G_SHL).Over(extensions...),
		On(narrowUnderMask, op.G_AND).Over(constants...),
		On(knownSelect, op.G_SELECT).Over(constants...),
		On(selectOfConstants, op.G_SELECT).Over(constants...),
		On(selectOfBooleans, op.G_SELECT),
		On(redundantMask, op.G_AND, op.G_OR),
		On(redundantSExtInReg, op.G_SEXT_INREG),
		On(remainderToMask, op.G_UREM),
		On(zExtOfKnownTrunc, op.G_ZEXT).Over(op.G_TRUNC),
		On(truncOfShift, op.G_TRUNC).Over(shifts...),
		On(invertCompares, op.G_XOR).Over(constants...),
		On(invertBranch, op.G_BR),
		On(unmergeOfMerge, op.G_UNMERGE_VALUES),
		On(unmergeOfConstant, op.G_UNMERGE_VALUES).Over(op.G_CONSTANT, op.G_FCONSTANT),
		On(unmergeOfUndef, op.G_UNMERGE_VALUES).Over(op.G_IMPLICIT_DEF),
		On(unmergeToTrunc, op.G_UNMERGE_VALUES),
		On(unmergeOfZExt, op.G_UNMERGE_VALUES).Over(op.G_ZEXT),
		On(mergeOfUnmerge, op.G_MERGE_VALUES),
		On(constantPointer, op.G_PTR_ADD).Over(op.G_INTTOPTR),
		On(nestedMasks, op.G_AND).Over(op.G_AND),
		On(overflowingMulByConstant, op.G_UMULO, op.G_SMULO),
		On(noCarryIn, op.G_UADDE, op.G_SADDE, op.G_USUBE, op.G_SSUBE),
		On(minMaxWithNaN, floatMins...).Over(op.G_FCONSTANT),
		On(xorOfOwnMask, op.G_XOR).Over(op.G_AND),
		On(offsetFromNull, op.G_PTR_ADD).Over(op.G_CONSTANT, op.G_BUILD_VECTOR),
		On(shiftChain, allShifts...).Over(allShifts...),
		On(shiftOfShiftedLogic, allShifts...).Over(logic...),
		On(joinLoads, op.G_OR).Over(op.G_ZEXTLOAD, op.G_SHL, op.G_OR),
		On(pairDivisions, divisions...),
		On(orToFunnel, op.G_OR).Over(op.G_SHL),
		On(funnelToRotate, op.G_FSHL, op.G_FSHR),
		On(funnelOvershift, op.G_FSHL, op.G_FSHR),
		On(distributeShift, op.G_SHL).Over(op.G_ADD, op.G_OR),
		On(fieldFromSExtInReg, op.G_SEXT_INREG),
		On(fieldFromMask, op.G_AND).Over(op.G_LSHR),
		On(fieldFromShifts, op.G_LSHR, op.G_ASHR).Over(op.G_SHL),
		On(fieldFromShiftedMask, op.G_LSHR, op.G_ASHR).Over(op.G_AND),
		On(foldBinary, slices.Concat(integerOps(), floatOps, []op.Code{op.G_MUL})...).
			Over(op.G_CONSTANT, op.G_FCONSTANT),
		On(foldFused, op.G_FMA, op.G_FMAD).Over(op.G_FCONSTANT),
		On(foldExtension, extensions...).Over(op.G_CONSTANT),
		On(highProductToShift, op.G_UMULH),
		On(cancelNegations, join(floatOps, op.G_FMA, op.G_FMAD)...).Over(op.G_FNEG),
		On(maskDropsOr, op.G_AND).Over(op.G_OR),
		On(fuseSum, op.G_FADD).Over(op.G_FMUL, op.G_FPEXT, op.G_FMA, op.G_FMAD),
		On(fuseDifference, op.G_FSUB),
		On(foldIntoSelect, slices.Concat(integerOps(), floatOps, floatMins, []op.Code{op.G_FREM})...).Over(op.G_SELECT),
		On(divideByPowerOfTwo, op.G_UDIV, op.G_SDIV),
		On(unsignedDivideByConstant, op.G_UDIV, op.G_UREM),
		On(signedDivideByConstant, op.G_SDIV),
		On(differenceOfOwnTerm, op.G_SUB),
		On(selectToFloatMinMax, op.G_SELECT),
		On(subtractionFromZero, op.G_FSUB),
		On(commuteInteger, slices.Concat(logic, minMax, []op.Code{
			op.G_ADD, op.G_MUL, op.G_UADDO, op.G_SADDO, op.G_UMULO, op.G_SMULO, op.G_UMULH, op.G_SMULH, op.G_UADDSAT,
			op.G_SADDSAT,
		})...).Over(op.G_CONSTANT, op.G_CONSTANT_FOLD_BARRIER),
		On(commuteFloat, join(floatMins, op.G_FADD, op.G_FMUL, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE)...),
		On(joinRangeTests, op.G_AND, op.G_OR).Over(op.G_ICMP),
		On(joinFloatTests, op.G_AND, op.G_OR).Over(op.G_FCMP),
		On(negatedMinMax, op.G_SUB),
		On(expandIntegerPower, op.G_FPOWI),
		On(flattenConcat, op.G_CONCAT_VECTORS),
		On(simplifyAddOverflow, op.G_UADDO, op.G_SADDO),
		On(knownSubOverflow, op.G_USUBO, op.G_SSUBO),
	})
}
