package intrinsic

import "github.com/litrun/litrun/backend/internal/mir/target"

const (
	reads      = target.MayLoad
	writes     = target.MayStore
	effects    = reads | writes | target.SideEffects
	convergent = target.Convergent
	divergent  = target.NeverUniform
	uniform    = target.AlwaysUniform
)

// table is sorted by name.
var table = [firstImage]target.IntrinsicDesc{
	Addressofreturnaddress:   {Name: "llvm.addressofreturnaddress"},
	AddrspacecastNonnull:     {Name: "llvm.amdgcn.addrspacecast.nonnull"},
	Alignbyte:                {Name: "llvm.amdgcn.alignbyte"},
	AshrPkI8I32:              {Name: "llvm.amdgcn.ashr.pk.i8.i32"},
	AshrPkU8I32:              {Name: "llvm.amdgcn.ashr.pk.u8.i32"},
	AtomicCondSubU32:         {Name: "llvm.amdgcn.atomic.cond.sub.u32", Flags: effects | divergent},
	Ballot:                   {Name: "llvm.amdgcn.ballot", Flags: convergent | uniform},
	Bitop3:                   {Name: "llvm.amdgcn.bitop3", ImmArgs: 0b1000},
	BufferWbinvl1:            {Name: "llvm.amdgcn.buffer.wbinvl1", Flags: effects},
	BufferWbinvl1Sc:          {Name: "llvm.amdgcn.buffer.wbinvl1.sc", Flags: effects},
	BufferWbinvl1Vol:         {Name: "llvm.amdgcn.buffer.wbinvl1.vol", Flags: effects},
	Class:                    {Name: "llvm.amdgcn.class"},
	Cos:                      {Name: "llvm.amdgcn.cos"},
	CSChain:                  {Name: "llvm.amdgcn.cs.chain", Flags: effects | convergent, ImmArgs: 0b10000},
	Cubeid:                   {Name: "llvm.amdgcn.cubeid"},
	Cubema:                   {Name: "llvm.amdgcn.cubema"},
	Cubesc:                   {Name: "llvm.amdgcn.cubesc"},
	Cubetc:                   {Name: "llvm.amdgcn.cubetc"},
	CvtF16Bf8:                {Name: "llvm.amdgcn.cvt.f16.bf8", ImmArgs: 0b10},
	CvtF16Fp8:                {Name: "llvm.amdgcn.cvt.f16.fp8", ImmArgs: 0b10},
	CvtF32Bf8:                {Name: "llvm.amdgcn.cvt.f32.bf8", ImmArgs: 0b10},
	CvtF32Fp8:                {Name: "llvm.amdgcn.cvt.f32.fp8", ImmArgs: 0b10},
	CvtF32Fp8E5m3:            {Name: "llvm.amdgcn.cvt.f32.fp8.e5m3", ImmArgs: 0b10},
	CvtOffF32I4:              {Name: "llvm.amdgcn.cvt.off.f32.i4"},
	CvtPkBf8F32:              {Name: "llvm.amdgcn.cvt.pk.bf8.f32", ImmArgs: 0b1000},
	CvtPkF16Bf8:              {Name: "llvm.amdgcn.cvt.pk.f16.bf8"},
	CvtPkF16Fp8:              {Name: "llvm.amdgcn.cvt.pk.f16.fp8"},
	CvtPkF32Bf8:              {Name: "llvm.amdgcn.cvt.pk.f32.bf8", ImmArgs: 0b10},
	CvtPkF32Fp8:              {Name: "llvm.amdgcn.cvt.pk.f32.fp8", ImmArgs: 0b10},
	CvtPkFp8F32:              {Name: "llvm.amdgcn.cvt.pk.fp8.f32", ImmArgs: 0b1000},
	CvtPkI16:                 {Name: "llvm.amdgcn.cvt.pk.i16"},
	CvtPkU16:                 {Name: "llvm.amdgcn.cvt.pk.u16"},
	CvtPkU8F32:               {Name: "llvm.amdgcn.cvt.pk.u8.f32"},
	CvtPknormI16:             {Name: "llvm.amdgcn.cvt.pknorm.i16"},
	CvtPknormU16:             {Name: "llvm.amdgcn.cvt.pknorm.u16"},
	CvtPkrtz:                 {Name: "llvm.amdgcn.cvt.pkrtz"},
	CvtScalef322xpk16Bf6F32:  {Name: "llvm.amdgcn.cvt.scalef32.2xpk16.bf6.f32"},
	CvtScalef322xpk16Fp6F32:  {Name: "llvm.amdgcn.cvt.scalef32.2xpk16.fp6.f32"},
	CvtScalef32F16Bf8:        {Name: "llvm.amdgcn.cvt.scalef32.f16.bf8", ImmArgs: 0b11000},
	CvtScalef32F16Fp8:        {Name: "llvm.amdgcn.cvt.scalef32.f16.fp8", ImmArgs: 0b11000},
	CvtScalef32F32Bf8:        {Name: "llvm.amdgcn.cvt.scalef32.f32.bf8", ImmArgs: 0b100},
	CvtScalef32F32Fp8:        {Name: "llvm.amdgcn.cvt.scalef32.f32.fp8", ImmArgs: 0b100},
	CvtScalef32PkBf16Bf8:     {Name: "llvm.amdgcn.cvt.scalef32.pk.bf16.bf8", ImmArgs: 0b100},
	CvtScalef32PkBf16Fp4:     {Name: "llvm.amdgcn.cvt.scalef32.pk.bf16.fp4", ImmArgs: 0b100},
	CvtScalef32PkBf16Fp8:     {Name: "llvm.amdgcn.cvt.scalef32.pk.bf16.fp8", ImmArgs: 0b100},
	CvtScalef32PkBf8Bf16:     {Name: "llvm.amdgcn.cvt.scalef32.pk.bf8.bf16", ImmArgs: 0b1000},
	CvtScalef32PkBf8F16:      {Name: "llvm.amdgcn.cvt.scalef32.pk.bf8.f16", ImmArgs: 0b1000},
	CvtScalef32PkBf8F32:      {Name: "llvm.amdgcn.cvt.scalef32.pk.bf8.f32", ImmArgs: 0b10000},
	CvtScalef32PkF16Bf8:      {Name: "llvm.amdgcn.cvt.scalef32.pk.f16.bf8", ImmArgs: 0b100},
	CvtScalef32PkF16Fp4:      {Name: "llvm.amdgcn.cvt.scalef32.pk.f16.fp4", ImmArgs: 0b100},
	CvtScalef32PkF16Fp8:      {Name: "llvm.amdgcn.cvt.scalef32.pk.f16.fp8", ImmArgs: 0b100},
	CvtScalef32PkF32Bf8:      {Name: "llvm.amdgcn.cvt.scalef32.pk.f32.bf8", ImmArgs: 0b100},
	CvtScalef32PkF32Fp4:      {Name: "llvm.amdgcn.cvt.scalef32.pk.f32.fp4", ImmArgs: 0b100},
	CvtScalef32PkF32Fp8:      {Name: "llvm.amdgcn.cvt.scalef32.pk.f32.fp8", ImmArgs: 0b100},
	CvtScalef32PkFp4Bf16:     {Name: "llvm.amdgcn.cvt.scalef32.pk.fp4.bf16", ImmArgs: 0b1000},
	CvtScalef32PkFp4F16:      {Name: "llvm.amdgcn.cvt.scalef32.pk.fp4.f16", ImmArgs: 0b1000},
	CvtScalef32PkFp4F32:      {Name: "llvm.amdgcn.cvt.scalef32.pk.fp4.f32", ImmArgs: 0b10000},
	CvtScalef32PkFp8Bf16:     {Name: "llvm.amdgcn.cvt.scalef32.pk.fp8.bf16", ImmArgs: 0b1000},
	CvtScalef32PkFp8F16:      {Name: "llvm.amdgcn.cvt.scalef32.pk.fp8.f16", ImmArgs: 0b1000},
	CvtScalef32PkFp8F32:      {Name: "llvm.amdgcn.cvt.scalef32.pk.fp8.f32", ImmArgs: 0b10000},
	CvtScalef32Pk32Bf16Bf6:   {Name: "llvm.amdgcn.cvt.scalef32.pk32.bf16.bf6"},
	CvtScalef32Pk32Bf16Fp6:   {Name: "llvm.amdgcn.cvt.scalef32.pk32.bf16.fp6"},
	CvtScalef32Pk32Bf6Bf16:   {Name: "llvm.amdgcn.cvt.scalef32.pk32.bf6.bf16"},
	CvtScalef32Pk32Bf6F16:    {Name: "llvm.amdgcn.cvt.scalef32.pk32.bf6.f16"},
	CvtScalef32Pk32F16Bf6:    {Name: "llvm.amdgcn.cvt.scalef32.pk32.f16.bf6"},
	CvtScalef32Pk32F16Fp6:    {Name: "llvm.amdgcn.cvt.scalef32.pk32.f16.fp6"},
	CvtScalef32Pk32F32Bf6:    {Name: "llvm.amdgcn.cvt.scalef32.pk32.f32.bf6"},
	CvtScalef32Pk32F32Fp6:    {Name: "llvm.amdgcn.cvt.scalef32.pk32.f32.fp6"},
	CvtScalef32Pk32Fp6Bf16:   {Name: "llvm.amdgcn.cvt.scalef32.pk32.fp6.bf16"},
	CvtScalef32Pk32Fp6F16:    {Name: "llvm.amdgcn.cvt.scalef32.pk32.fp6.f16"},
	CvtScalef32SrBf8Bf16:     {Name: "llvm.amdgcn.cvt.scalef32.sr.bf8.bf16", ImmArgs: 0b10000},
	CvtScalef32SrBf8F16:      {Name: "llvm.amdgcn.cvt.scalef32.sr.bf8.f16", ImmArgs: 0b10000},
	CvtScalef32SrBf8F32:      {Name: "llvm.amdgcn.cvt.scalef32.sr.bf8.f32", ImmArgs: 0b10000},
	CvtScalef32SrFp8Bf16:     {Name: "llvm.amdgcn.cvt.scalef32.sr.fp8.bf16", ImmArgs: 0b10000},
	CvtScalef32SrFp8F16:      {Name: "llvm.amdgcn.cvt.scalef32.sr.fp8.f16", ImmArgs: 0b10000},
	CvtScalef32SrFp8F32:      {Name: "llvm.amdgcn.cvt.scalef32.sr.fp8.f32", ImmArgs: 0b10000},
	CvtScalef32SrPkFp4Bf16:   {Name: "llvm.amdgcn.cvt.scalef32.sr.pk.fp4.bf16", ImmArgs: 0b10000},
	CvtScalef32SrPkFp4F16:    {Name: "llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16", ImmArgs: 0b10000},
	CvtScalef32SrPkFp4F32:    {Name: "llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f32", ImmArgs: 0b10000},
	CvtScalef32SrPk32Bf6Bf16: {Name: "llvm.amdgcn.cvt.scalef32.sr.pk32.bf6.bf16"},
	CvtScalef32SrPk32Bf6F16:  {Name: "llvm.amdgcn.cvt.scalef32.sr.pk32.bf6.f16"},
	CvtScalef32SrPk32Bf6F32:  {Name: "llvm.amdgcn.cvt.scalef32.sr.pk32.bf6.f32"},
	CvtScalef32SrPk32Fp6Bf16: {Name: "llvm.amdgcn.cvt.scalef32.sr.pk32.fp6.bf16"},
	CvtScalef32SrPk32Fp6F16:  {Name: "llvm.amdgcn.cvt.scalef32.sr.pk32.fp6.f16"},
	CvtScalef32SrPk32Fp6F32:  {Name: "llvm.amdgcn.cvt.scalef32.sr.pk32.fp6.f32"},
	CvtSrBf16F32:             {Name: "llvm.amdgcn.cvt.sr.bf16.f32", ImmArgs: 0b1000},
	CvtSrBf8F32:              {Name: "llvm.amdgcn.cvt.sr.bf8.f32", ImmArgs: 0b1000},
	CvtSrF16F32:              {Name: "llvm.amdgcn.cvt.sr.f16.f32", ImmArgs: 0b1000},
	CvtSrFp8F32:              {Name: "llvm.amdgcn.cvt.sr.fp8.f32", ImmArgs: 0b1000},
	Dead:                     {Name: "llvm.amdgcn.dead", Flags: divergent},
	DispatchID:               {Name: "llvm.amdgcn.dispatch.id"},
	DispatchPtr:              {Name: "llvm.amdgcn.dispatch.ptr"},
	DivFixup:                 {Name: "llvm.amdgcn.div.fixup"},
	DivFmas:                  {Name: "llvm.amdgcn.div.fmas"},
	DivScale:                 {Name: "llvm.amdgcn.div.scale", ImmArgs: 0b100},
	Dot4F32Bf8Bf8:            {Name: "llvm.amdgcn.dot4.f32.bf8.bf8"},
	Dot4F32Bf8Fp8:            {Name: "llvm.amdgcn.dot4.f32.bf8.fp8"},
	Dot4F32Fp8Bf8:            {Name: "llvm.amdgcn.dot4.f32.fp8.bf8"},
	Dot4F32Fp8Fp8:            {Name: "llvm.amdgcn.dot4.f32.fp8.fp8"},
	DSAddGsRegRtn:            {Name: "llvm.amdgcn.ds.add.gs.reg.rtn", Flags: effects | divergent, ImmArgs: 0b10},
	DSAppend:                 {Name: "llvm.amdgcn.ds.append", Flags: effects | convergent, ImmArgs: 0b10},
	DSBpermute:               {Name: "llvm.amdgcn.ds.bpermute", Flags: convergent | divergent},
	DSBpermuteFiB32:          {Name: "llvm.amdgcn.ds.bpermute.fi.b32", Flags: convergent | divergent},
	DSBVHStackPush4Pop1Rtn: {
		Name: "llvm.amdgcn.ds.bvh.stack.push4.pop1.rtn", Flags: effects | divergent, ImmArgs: 0b1000,
	},
	DSBVHStackPush8Pop1Rtn: {
		Name: "llvm.amdgcn.ds.bvh.stack.push8.pop1.rtn", Flags: effects | divergent, ImmArgs: 0b1000,
	},
	DSBVHStackPush8Pop2Rtn: {
		Name: "llvm.amdgcn.ds.bvh.stack.push8.pop2.rtn", Flags: effects | divergent, ImmArgs: 0b1000,
	},
	DSBVHStackRtn: {
		Name: "llvm.amdgcn.ds.bvh.stack.rtn", Flags: effects | divergent, ImmArgs: 0b1000,
	},
	DSConsume:           {Name: "llvm.amdgcn.ds.consume", Flags: effects | convergent, ImmArgs: 0b10},
	DSGWSBarrier:        {Name: "llvm.amdgcn.ds.gws.barrier", Flags: effects | convergent},
	DSGWSInit:           {Name: "llvm.amdgcn.ds.gws.init", Flags: writes | convergent},
	DSGWSSemaBr:         {Name: "llvm.amdgcn.ds.gws.sema.br", Flags: effects | convergent},
	DSGWSSemaP:          {Name: "llvm.amdgcn.ds.gws.sema.p", Flags: effects | convergent},
	DSGWSSemaReleaseAll: {Name: "llvm.amdgcn.ds.gws.sema.release.all", Flags: effects | convergent},
	DSGWSSemaV:          {Name: "llvm.amdgcn.ds.gws.sema.v", Flags: effects | convergent},
	DSOrderedAdd: {
		Name: "llvm.amdgcn.ds.ordered.add", Flags: effects | divergent, ImmArgs: 0b11111100,
	},
	DSOrderedSwap: {
		Name: "llvm.amdgcn.ds.ordered.swap", Flags: effects | divergent, ImmArgs: 0b11111100,
	},
	DSPermute:                 {Name: "llvm.amdgcn.ds.permute", Flags: convergent | divergent},
	DSReadTr16B64:             {Name: "llvm.amdgcn.ds.read.tr16.b64", Flags: reads | convergent | divergent},
	DSReadTr4B64:              {Name: "llvm.amdgcn.ds.read.tr4.b64", Flags: reads | convergent | divergent},
	DSReadTr6B96:              {Name: "llvm.amdgcn.ds.read.tr6.b96", Flags: reads | convergent | divergent},
	DSReadTr8B64:              {Name: "llvm.amdgcn.ds.read.tr8.b64", Flags: reads | convergent | divergent},
	DSSubGsRegRtn:             {Name: "llvm.amdgcn.ds.sub.gs.reg.rtn", Flags: effects | divergent, ImmArgs: 0b10},
	DSSwizzle:                 {Name: "llvm.amdgcn.ds.swizzle", Flags: convergent | divergent, ImmArgs: 0b10},
	Else:                      {Name: "llvm.amdgcn.else", Flags: effects},
	EndCf:                     {Name: "llvm.amdgcn.end.cf", Flags: effects},
	Endpgm:                    {Name: "llvm.amdgcn.endpgm", Flags: effects | convergent},
	Exp:                       {Name: "llvm.amdgcn.exp", Flags: writes, ImmArgs: 0b11000011},
	ExpCompr:                  {Name: "llvm.amdgcn.exp.compr", Flags: writes, ImmArgs: 0b110011},
	ExpRow:                    {Name: "llvm.amdgcn.exp.row", Flags: writes, ImmArgs: 0b1000011},
	Exp2:                      {Name: "llvm.amdgcn.exp2"},
	Fcmp:                      {Name: "llvm.amdgcn.fcmp", Flags: convergent | uniform, ImmArgs: 0b100},
	FdivFast:                  {Name: "llvm.amdgcn.fdiv.fast"},
	Fdot2:                     {Name: "llvm.amdgcn.fdot2", ImmArgs: 0b1000},
	Fdot2Bf16Bf16:             {Name: "llvm.amdgcn.fdot2.bf16.bf16"},
	Fdot2F16F16:               {Name: "llvm.amdgcn.fdot2.f16.f16"},
	Fdot2F32Bf16:              {Name: "llvm.amdgcn.fdot2.f32.bf16", ImmArgs: 0b1000},
	Fdot2cF32Bf16:             {Name: "llvm.amdgcn.fdot2c.f32.bf16", ImmArgs: 0b1000},
	FlatAtomicFmaxNum:         {Name: "llvm.amdgcn.flat.atomic.fmax.num", Flags: effects | divergent},
	FlatAtomicFminNum:         {Name: "llvm.amdgcn.flat.atomic.fmin.num", Flags: effects | divergent},
	FmaLegacy:                 {Name: "llvm.amdgcn.fma.legacy"},
	FmadFtz:                   {Name: "llvm.amdgcn.fmad.ftz"},
	Fmed3:                     {Name: "llvm.amdgcn.fmed3"},
	FmulLegacy:                {Name: "llvm.amdgcn.fmul.legacy"},
	Fract:                     {Name: "llvm.amdgcn.fract"},
	FrexpExp:                  {Name: "llvm.amdgcn.frexp.exp"},
	FrexpMant:                 {Name: "llvm.amdgcn.frexp.mant"},
	GlobalAtomicCsub:          {Name: "llvm.amdgcn.global.atomic.csub", Flags: effects | divergent},
	GlobalAtomicFmaxNum:       {Name: "llvm.amdgcn.global.atomic.fmax.num", Flags: effects | divergent},
	GlobalAtomicFminNum:       {Name: "llvm.amdgcn.global.atomic.fmin.num", Flags: effects | divergent},
	GlobalAtomicOrderedAddB64: {Name: "llvm.amdgcn.global.atomic.ordered.add.b64", Flags: effects | divergent},
	GlobalLoadLDS:             {Name: "llvm.amdgcn.global.load.lds", Flags: effects, ImmArgs: 0b11100},
	GlobalLoadTrB128:          {Name: "llvm.amdgcn.global.load.tr.b128", Flags: reads | convergent | divergent},
	GlobalLoadTrB64:           {Name: "llvm.amdgcn.global.load.tr.b64", Flags: reads | convergent | divergent},
	GlobalLoadTr4B64:          {Name: "llvm.amdgcn.global.load.tr4.b64", Flags: reads | convergent | divergent},
	GlobalLoadTr6B96:          {Name: "llvm.amdgcn.global.load.tr6.b96", Flags: reads | convergent | divergent},
	Groupstaticsize:           {Name: "llvm.amdgcn.groupstaticsize"},
	Icmp:                      {Name: "llvm.amdgcn.icmp", Flags: convergent | uniform, ImmArgs: 0b100},
	If:                        {Name: "llvm.amdgcn.if", Flags: effects},
	IfBreak:                   {Name: "llvm.amdgcn.if.break", Flags: uniform},
	IglpOpt:                   {Name: "llvm.amdgcn.iglp.opt", Flags: effects | convergent, ImmArgs: 0b1},
	ImageBVHDualIntersectRay:  {Name: "llvm.amdgcn.image.bvh.dual.intersect.ray", Flags: reads},
	ImageBVHIntersectRay:      {Name: "llvm.amdgcn.image.bvh.intersect.ray", Flags: reads},
	ImageBVH8IntersectRay:     {Name: "llvm.amdgcn.image.bvh8.intersect.ray", Flags: reads},
	ImplicitBufferPtr:         {Name: "llvm.amdgcn.implicit.buffer.ptr"},
	ImplicitargPtr:            {Name: "llvm.amdgcn.implicitarg.ptr"},
	InitExec:                  {Name: "llvm.amdgcn.init.exec", Flags: effects | convergent, ImmArgs: 0b1},
	InitExecFromInput: {
		Name: "llvm.amdgcn.init.exec.from.input", Flags: effects | convergent, ImmArgs: 0b10,
	},
	InitWholeWave:     {Name: "llvm.amdgcn.init.whole.wave", Flags: effects | convergent | divergent},
	InterpInregP10:    {Name: "llvm.amdgcn.interp.inreg.p10", Flags: divergent},
	InterpInregP10F16: {Name: "llvm.amdgcn.interp.inreg.p10.f16", Flags: divergent, ImmArgs: 0b1000},
	InterpInregP2:     {Name: "llvm.amdgcn.interp.inreg.p2", Flags: divergent},
	InterpInregP2F16:  {Name: "llvm.amdgcn.interp.inreg.p2.f16", Flags: divergent, ImmArgs: 0b1000},
	InterpMov:         {Name: "llvm.amdgcn.interp.mov", Flags: divergent, ImmArgs: 0b111},
	InterpP1:          {Name: "llvm.amdgcn.interp.p1", Flags: divergent, ImmArgs: 0b110},
	InterpP1F16:       {Name: "llvm.amdgcn.interp.p1.f16", Flags: divergent, ImmArgs: 0b1110},
	InterpP10RtzF16:   {Name: "llvm.amdgcn.interp.p10.rtz.f16", Flags: divergent, ImmArgs: 0b1000},
	InterpP2:          {Name: "llvm.amdgcn.interp.p2", Flags: divergent, ImmArgs: 0b1100},
	InterpP2F16:       {Name: "llvm.amdgcn.interp.p2.f16", Flags: divergent, ImmArgs: 0b11100},
	InterpP2RtzF16:    {Name: "llvm.amdgcn.interp.p2.rtz.f16", Flags: divergent, ImmArgs: 0b1000},
	InverseBallot:     {Name: "llvm.amdgcn.inverse.ballot", Flags: divergent},
	IsPrivate:         {Name: "llvm.amdgcn.is.private"},
	IsShared:          {Name: "llvm.amdgcn.is.shared"},
	KernargSegmentPtr: {Name: "llvm.amdgcn.kernarg.segment.ptr"},
	Kill:              {Name: "llvm.amdgcn.kill", Flags: effects},
	LDSDirectLoad:     {Name: "llvm.amdgcn.lds.direct.load", Flags: reads | divergent},
	LDSKernelID:       {Name: "llvm.amdgcn.lds.kernel.id"},
	LDSParamLoad:      {Name: "llvm.amdgcn.lds.param.load", Flags: divergent, ImmArgs: 0b11},
	Lerp:              {Name: "llvm.amdgcn.lerp"},
	LiveMask:          {Name: "llvm.amdgcn.live.mask", Flags: reads | divergent},
	LoadToLDS:         {Name: "llvm.amdgcn.load.to.lds", Flags: effects, ImmArgs: 0b11100},
	Log:               {Name: "llvm.amdgcn.log"},
	LogClamp:          {Name: "llvm.amdgcn.log.clamp"},
	Loop:              {Name: "llvm.amdgcn.loop", Flags: effects},
	MakeBufferRsrc:    {Name: "llvm.amdgcn.make.buffer.rsrc"},
	MbcntHi:           {Name: "llvm.amdgcn.mbcnt.hi", Flags: divergent},
	MbcntLo:           {Name: "llvm.amdgcn.mbcnt.lo", Flags: divergent},
	MFMAF3216x16x16bf161k: {
		Name: "llvm.amdgcn.mfma.f32.16x16x16bf16.1k", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x16f16: {
		Name: "llvm.amdgcn.mfma.f32.16x16x16f16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x1f32: {
		Name: "llvm.amdgcn.mfma.f32.16x16x1f32", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x2bf16: {
		Name: "llvm.amdgcn.mfma.f32.16x16x2bf16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x32Bf16: {
		Name: "llvm.amdgcn.mfma.f32.16x16x32.bf16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x32Bf8Bf8: {
		Name: "llvm.amdgcn.mfma.f32.16x16x32.bf8.bf8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x32Bf8Fp8: {
		Name: "llvm.amdgcn.mfma.f32.16x16x32.bf8.fp8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x32F16: {
		Name: "llvm.amdgcn.mfma.f32.16x16x32.f16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x32Fp8Bf8: {
		Name: "llvm.amdgcn.mfma.f32.16x16x32.fp8.bf8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x32Fp8Fp8: {
		Name: "llvm.amdgcn.mfma.f32.16x16x32.fp8.fp8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x4bf161k: {
		Name: "llvm.amdgcn.mfma.f32.16x16x4bf16.1k", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x4f16: {
		Name: "llvm.amdgcn.mfma.f32.16x16x4f16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x4f32: {
		Name: "llvm.amdgcn.mfma.f32.16x16x4f32", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x8Xf32: {
		Name: "llvm.amdgcn.mfma.f32.16x16x8.xf32", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3216x16x8bf16: {
		Name: "llvm.amdgcn.mfma.f32.16x16x8bf16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x16Bf16: {
		Name: "llvm.amdgcn.mfma.f32.32x32x16.bf16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x16Bf8Bf8: {
		Name: "llvm.amdgcn.mfma.f32.32x32x16.bf8.bf8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x16Bf8Fp8: {
		Name: "llvm.amdgcn.mfma.f32.32x32x16.bf8.fp8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x16F16: {
		Name: "llvm.amdgcn.mfma.f32.32x32x16.f16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x16Fp8Bf8: {
		Name: "llvm.amdgcn.mfma.f32.32x32x16.fp8.bf8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x16Fp8Fp8: {
		Name: "llvm.amdgcn.mfma.f32.32x32x16.fp8.fp8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x1f32: {
		Name: "llvm.amdgcn.mfma.f32.32x32x1f32", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x2bf16: {
		Name: "llvm.amdgcn.mfma.f32.32x32x2bf16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x2f32: {
		Name: "llvm.amdgcn.mfma.f32.32x32x2f32", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x4Xf32: {
		Name: "llvm.amdgcn.mfma.f32.32x32x4.xf32", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x4bf16: {
		Name: "llvm.amdgcn.mfma.f32.32x32x4bf16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x4bf161k: {
		Name: "llvm.amdgcn.mfma.f32.32x32x4bf16.1k", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x4f16: {
		Name: "llvm.amdgcn.mfma.f32.32x32x4f16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x8bf161k: {
		Name: "llvm.amdgcn.mfma.f32.32x32x8bf16.1k", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF3232x32x8f16: {
		Name: "llvm.amdgcn.mfma.f32.32x32x8f16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF324x4x1f32: {
		Name: "llvm.amdgcn.mfma.f32.4x4x1f32", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF324x4x2bf16: {
		Name: "llvm.amdgcn.mfma.f32.4x4x2bf16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF324x4x4bf161k: {
		Name: "llvm.amdgcn.mfma.f32.4x4x4bf16.1k", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF324x4x4f16: {
		Name: "llvm.amdgcn.mfma.f32.4x4x4f16", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF6416x16x4f64: {
		Name: "llvm.amdgcn.mfma.f64.16x16x4f64", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAF644x4x4f64: {
		Name: "llvm.amdgcn.mfma.f64.4x4x4f64", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3216x16x16i8: {
		Name: "llvm.amdgcn.mfma.i32.16x16x16i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3216x16x32I8: {
		Name: "llvm.amdgcn.mfma.i32.16x16x32.i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3216x16x4i8: {
		Name: "llvm.amdgcn.mfma.i32.16x16x4i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3216x16x64I8: {
		Name: "llvm.amdgcn.mfma.i32.16x16x64.i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3232x32x16I8: {
		Name: "llvm.amdgcn.mfma.i32.32x32x16.i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3232x32x32I8: {
		Name: "llvm.amdgcn.mfma.i32.32x32x32.i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3232x32x4i8: {
		Name: "llvm.amdgcn.mfma.i32.32x32x4i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI3232x32x8i8: {
		Name: "llvm.amdgcn.mfma.i32.32x32x8i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAI324x4x4i8: {
		Name: "llvm.amdgcn.mfma.i32.4x4x4i8", Flags: convergent | divergent, ImmArgs: 0b111000,
	},
	MFMAScaleF3216x16x128F8f6f4: {
		Name: "llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4", Flags: convergent | divergent, ImmArgs: 0b10111000,
	},
	MFMAScaleF3232x32x64F8f6f4: {
		Name: "llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4", Flags: convergent | divergent, ImmArgs: 0b10111000,
	},
	MovDPP:       {Name: "llvm.amdgcn.mov.dpp", Flags: convergent | divergent, ImmArgs: 0b11110},
	MovDPP8:      {Name: "llvm.amdgcn.mov.dpp8", Flags: convergent | divergent, ImmArgs: 0b10},
	MqsadPkU16U8: {Name: "llvm.amdgcn.mqsad.pk.u16.u8"},
	MqsadU32U8:   {Name: "llvm.amdgcn.mqsad.u32.u8"},
	MsadU8:       {Name: "llvm.amdgcn.msad.u8"},
	MulI24:       {Name: "llvm.amdgcn.mul.i24"},
	MulU24:       {Name: "llvm.amdgcn.mul.u24"},
	MulhiI24:     {Name: "llvm.amdgcn.mulhi.i24"},
	MulhiU24:     {Name: "llvm.amdgcn.mulhi.u24"},
	Perm:         {Name: "llvm.amdgcn.perm"},
	Permlane16:   {Name: "llvm.amdgcn.permlane16", Flags: convergent | divergent, ImmArgs: 0b110000},
	Permlane16Swap: {
		Name: "llvm.amdgcn.permlane16.swap", Flags: convergent | divergent, ImmArgs: 0b1100,
	},
	Permlane16Var: {
		Name: "llvm.amdgcn.permlane16.var", Flags: convergent | divergent, ImmArgs: 0b11000,
	},
	Permlane32Swap: {
		Name: "llvm.amdgcn.permlane32.swap", Flags: convergent | divergent, ImmArgs: 0b1100,
	},
	Permlane64: {Name: "llvm.amdgcn.permlane64", Flags: convergent},
	Permlanex16: {
		Name: "llvm.amdgcn.permlanex16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	Permlanex16Var: {
		Name: "llvm.amdgcn.permlanex16.var", Flags: convergent | divergent, ImmArgs: 0b11000,
	},
	PopsExitingWaveID:   {Name: "llvm.amdgcn.pops.exiting.wave.id", Flags: effects},
	PrngB32:             {Name: "llvm.amdgcn.prng.b32"},
	PsLive:              {Name: "llvm.amdgcn.ps.live", Flags: divergent},
	QsadPkU16U8:         {Name: "llvm.amdgcn.qsad.pk.u16.u8"},
	QueuePtr:            {Name: "llvm.amdgcn.queue.ptr"},
	RawAtomicBufferLoad: {Name: "llvm.amdgcn.raw.atomic.buffer.load", Flags: effects, ImmArgs: 0b1000},
	RawBufferAtomicAdd: {
		Name: "llvm.amdgcn.raw.buffer.atomic.add", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicAnd: {
		Name: "llvm.amdgcn.raw.buffer.atomic.and", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicCmpswap: {
		Name: "llvm.amdgcn.raw.buffer.atomic.cmpswap", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	RawBufferAtomicCondSubU32: {
		Name: "llvm.amdgcn.raw.buffer.atomic.cond.sub.u32", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicDec: {
		Name: "llvm.amdgcn.raw.buffer.atomic.dec", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicFadd: {
		Name: "llvm.amdgcn.raw.buffer.atomic.fadd", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicFmax: {
		Name: "llvm.amdgcn.raw.buffer.atomic.fmax", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicFmin: {
		Name: "llvm.amdgcn.raw.buffer.atomic.fmin", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicInc: {
		Name: "llvm.amdgcn.raw.buffer.atomic.inc", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicOr: {
		Name: "llvm.amdgcn.raw.buffer.atomic.or", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicSmax: {
		Name: "llvm.amdgcn.raw.buffer.atomic.smax", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicSmin: {
		Name: "llvm.amdgcn.raw.buffer.atomic.smin", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicSub: {
		Name: "llvm.amdgcn.raw.buffer.atomic.sub", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicSwap: {
		Name: "llvm.amdgcn.raw.buffer.atomic.swap", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicUmax: {
		Name: "llvm.amdgcn.raw.buffer.atomic.umax", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicUmin: {
		Name: "llvm.amdgcn.raw.buffer.atomic.umin", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferAtomicXor: {
		Name: "llvm.amdgcn.raw.buffer.atomic.xor", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawBufferLoad:          {Name: "llvm.amdgcn.raw.buffer.load", Flags: reads, ImmArgs: 0b1000},
	RawBufferLoadFormat:    {Name: "llvm.amdgcn.raw.buffer.load.format", Flags: reads, ImmArgs: 0b1000},
	RawBufferLoadLDS:       {Name: "llvm.amdgcn.raw.buffer.load.lds", Flags: effects, ImmArgs: 0b1100100},
	RawBufferStore:         {Name: "llvm.amdgcn.raw.buffer.store", Flags: writes, ImmArgs: 0b10000},
	RawBufferStoreFormat:   {Name: "llvm.amdgcn.raw.buffer.store.format", Flags: writes, ImmArgs: 0b10000},
	RawPtrAtomicBufferLoad: {Name: "llvm.amdgcn.raw.ptr.atomic.buffer.load", Flags: effects, ImmArgs: 0b1000},
	RawPtrBufferAtomicAdd: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.add", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicAnd: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.and", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicCmpswap: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	RawPtrBufferAtomicCondSubU32: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.cond.sub.u32", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicDec: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.dec", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicFadd: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.fadd", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicFmax: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.fmax", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicFmin: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.fmin", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicInc: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.inc", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicOr: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.or", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicSmax: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.smax", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicSmin: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.smin", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicSub: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.sub", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicSwap: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.swap", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicUmax: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.umax", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicUmin: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.umin", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferAtomicXor: {
		Name: "llvm.amdgcn.raw.ptr.buffer.atomic.xor", Flags: effects | divergent, ImmArgs: 0b10000,
	},
	RawPtrBufferLoad:        {Name: "llvm.amdgcn.raw.ptr.buffer.load", Flags: reads, ImmArgs: 0b1000},
	RawPtrBufferLoadFormat:  {Name: "llvm.amdgcn.raw.ptr.buffer.load.format", Flags: reads, ImmArgs: 0b1000},
	RawPtrBufferLoadLDS:     {Name: "llvm.amdgcn.raw.ptr.buffer.load.lds", Flags: effects, ImmArgs: 0b1100100},
	RawPtrBufferStore:       {Name: "llvm.amdgcn.raw.ptr.buffer.store", Flags: writes, ImmArgs: 0b10000},
	RawPtrBufferStoreFormat: {Name: "llvm.amdgcn.raw.ptr.buffer.store.format", Flags: writes, ImmArgs: 0b10000},
	RawPtrTbufferLoad:       {Name: "llvm.amdgcn.raw.ptr.tbuffer.load", Flags: reads, ImmArgs: 0b11000},
	RawPtrTbufferStore:      {Name: "llvm.amdgcn.raw.ptr.tbuffer.store", Flags: writes, ImmArgs: 0b110000},
	RawTbufferLoad:          {Name: "llvm.amdgcn.raw.tbuffer.load", Flags: reads, ImmArgs: 0b11000},
	RawTbufferStore:         {Name: "llvm.amdgcn.raw.tbuffer.store", Flags: writes, ImmArgs: 0b110000},
	Rcp:                     {Name: "llvm.amdgcn.rcp"},
	RcpLegacy:               {Name: "llvm.amdgcn.rcp.legacy"},
	Readfirstlane:           {Name: "llvm.amdgcn.readfirstlane", Flags: convergent | uniform},
	Readlane:                {Name: "llvm.amdgcn.readlane", Flags: convergent | uniform},
	RelocConstant:           {Name: "llvm.amdgcn.reloc.constant"},
	Rsq:                     {Name: "llvm.amdgcn.rsq"},
	RsqClamp:                {Name: "llvm.amdgcn.rsq.clamp"},
	RsqLegacy:               {Name: "llvm.amdgcn.rsq.legacy"},
	SBarrier:                {Name: "llvm.amdgcn.s.barrier", Flags: effects | convergent},
	SBarrierSignal:          {Name: "llvm.amdgcn.s.barrier.signal", Flags: effects | convergent, ImmArgs: 0b1},
	SBarrierSignalIsfirst: {
		Name: "llvm.amdgcn.s.barrier.signal.isfirst", Flags: effects | convergent, ImmArgs: 0b1,
	},
	SBarrierSignalVar:     {Name: "llvm.amdgcn.s.barrier.signal.var", Flags: effects | convergent},
	SBarrierWait:          {Name: "llvm.amdgcn.s.barrier.wait", Flags: effects | convergent, ImmArgs: 0b1},
	SBitreplicate:         {Name: "llvm.amdgcn.s.bitreplicate", Flags: convergent},
	SBufferLoad:           {Name: "llvm.amdgcn.s.buffer.load", ImmArgs: 0b100},
	SBufferPrefetchData:   {Name: "llvm.amdgcn.s.buffer.prefetch.data", Flags: effects, ImmArgs: 0b10},
	SDcacheInv:            {Name: "llvm.amdgcn.s.dcache.inv", Flags: effects},
	SDcacheInvVol:         {Name: "llvm.amdgcn.s.dcache.inv.vol", Flags: effects},
	SDcacheWb:             {Name: "llvm.amdgcn.s.dcache.wb", Flags: effects},
	SDcacheWbVol:          {Name: "llvm.amdgcn.s.dcache.wb.vol", Flags: effects},
	SDecperflevel:         {Name: "llvm.amdgcn.s.decperflevel", Flags: effects, ImmArgs: 0b1},
	SGetBarrierState:      {Name: "llvm.amdgcn.s.get.barrier.state", Flags: effects | convergent},
	SGetNamedBarrierState: {Name: "llvm.amdgcn.s.get.named.barrier.state", Flags: effects | convergent},
	SGetWaveidInWorkgroup: {Name: "llvm.amdgcn.s.get.waveid.in.workgroup", Flags: effects},
	SGetpc:                {Name: "llvm.amdgcn.s.getpc", Flags: uniform},
	SGetreg:               {Name: "llvm.amdgcn.s.getreg", Flags: effects | uniform, ImmArgs: 0b1},
	SIncperflevel:         {Name: "llvm.amdgcn.s.incperflevel", Flags: effects, ImmArgs: 0b1},
	SMemrealtime:          {Name: "llvm.amdgcn.s.memrealtime", Flags: effects | uniform},
	SMemtime:              {Name: "llvm.amdgcn.s.memtime", Flags: effects | uniform},
	SNop:                  {Name: "llvm.amdgcn.s.nop", Flags: effects, ImmArgs: 0b1},
	SPrefetchData:         {Name: "llvm.amdgcn.s.prefetch.data", Flags: effects},
	SQuadmask:             {Name: "llvm.amdgcn.s.quadmask", Flags: convergent},
	SSendmsg:              {Name: "llvm.amdgcn.s.sendmsg", Flags: effects, ImmArgs: 0b1},
	SSendmsgRtn:           {Name: "llvm.amdgcn.s.sendmsg.rtn", Flags: effects, ImmArgs: 0b1},
	SSendmsghalt:          {Name: "llvm.amdgcn.s.sendmsghalt", Flags: effects, ImmArgs: 0b1},
	SSethalt:              {Name: "llvm.amdgcn.s.sethalt", Flags: effects, ImmArgs: 0b1},
	SSetprio:              {Name: "llvm.amdgcn.s.setprio", Flags: effects, ImmArgs: 0b1},
	SSetprioIncWg:         {Name: "llvm.amdgcn.s.setprio.inc.wg", Flags: effects, ImmArgs: 0b1},
	SSetreg:               {Name: "llvm.amdgcn.s.setreg", Flags: effects, ImmArgs: 0b1},
	SSleep:                {Name: "llvm.amdgcn.s.sleep", Flags: effects, ImmArgs: 0b1},
	SSleepVar:             {Name: "llvm.amdgcn.s.sleep.var", Flags: effects},
	STtracedata:           {Name: "llvm.amdgcn.s.ttracedata", Flags: effects},
	STtracedataImm:        {Name: "llvm.amdgcn.s.ttracedata.imm", Flags: effects, ImmArgs: 0b1},
	SWaitBvhcnt:           {Name: "llvm.amdgcn.s.wait.bvhcnt", Flags: effects, ImmArgs: 0b1},
	SWaitDscnt:            {Name: "llvm.amdgcn.s.wait.dscnt", Flags: effects, ImmArgs: 0b1},
	SWaitEventExportReady: {Name: "llvm.amdgcn.s.wait.event.export.ready", Flags: effects},
	SWaitExpcnt:           {Name: "llvm.amdgcn.s.wait.expcnt", Flags: effects, ImmArgs: 0b1},
	SWaitKmcnt:            {Name: "llvm.amdgcn.s.wait.kmcnt", Flags: effects, ImmArgs: 0b1},
	SWaitLoadcnt:          {Name: "llvm.amdgcn.s.wait.loadcnt", Flags: effects, ImmArgs: 0b1},
	SWaitSamplecnt:        {Name: "llvm.amdgcn.s.wait.samplecnt", Flags: effects, ImmArgs: 0b1},
	SWaitStorecnt:         {Name: "llvm.amdgcn.s.wait.storecnt", Flags: effects, ImmArgs: 0b1},
	SWaitcnt:              {Name: "llvm.amdgcn.s.waitcnt", Flags: effects, ImmArgs: 0b1},
	SWQM:                  {Name: "llvm.amdgcn.s.wqm", Flags: convergent},
	SadHiU8:               {Name: "llvm.amdgcn.sad.hi.u8"},
	SadU16:                {Name: "llvm.amdgcn.sad.u16"},
	SadU8:                 {Name: "llvm.amdgcn.sad.u8"},
	Sbfe:                  {Name: "llvm.amdgcn.sbfe"},
	SchedBarrier:          {Name: "llvm.amdgcn.sched.barrier", Flags: effects | convergent, ImmArgs: 0b1},
	SchedGroupBarrier: {
		Name: "llvm.amdgcn.sched.group.barrier", Flags: effects | convergent, ImmArgs: 0b111,
	},
	Sdot2:               {Name: "llvm.amdgcn.sdot2", ImmArgs: 0b1000},
	Sdot4:               {Name: "llvm.amdgcn.sdot4", ImmArgs: 0b1000},
	Sdot8:               {Name: "llvm.amdgcn.sdot8", ImmArgs: 0b1000},
	SetInactive:         {Name: "llvm.amdgcn.set.inactive", Flags: convergent | divergent},
	SetInactiveChainArg: {Name: "llvm.amdgcn.set.inactive.chain.arg", Flags: convergent | divergent},
	Sffbh:               {Name: "llvm.amdgcn.sffbh"},
	Sin:                 {Name: "llvm.amdgcn.sin"},
	SMFMACF3216x16x128Bf8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x128.bf8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x128Bf8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x128.bf8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x128Fp8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x128.fp8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x128Fp8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x128.fp8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x32Bf16: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x32.bf16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x32F16: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x32.f16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x64Bf16: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x64.bf16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x64Bf8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x64.bf8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x64Bf8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x64.bf8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x64F16: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x64.f16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x64Fp8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x64.fp8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3216x16x64Fp8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.16x16x64.fp8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x16Bf16: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x16.bf16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x16F16: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x16.f16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x32Bf16: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x32.bf16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x32Bf8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x32.bf8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x32Bf8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x32.bf8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x32F16: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x32.f16", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x32Fp8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x32.fp8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x32Fp8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x32.fp8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x64Bf8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x64.bf8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x64Bf8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x64.bf8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x64Fp8Bf8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x64.fp8.bf8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACF3232x32x64Fp8Fp8: {
		Name: "llvm.amdgcn.smfmac.f32.32x32x64.fp8.fp8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACI3216x16x128I8: {
		Name: "llvm.amdgcn.smfmac.i32.16x16x128.i8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACI3216x16x64I8: {
		Name: "llvm.amdgcn.smfmac.i32.16x16x64.i8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACI3232x32x32I8: {
		Name: "llvm.amdgcn.smfmac.i32.32x32x32.i8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	SMFMACI3232x32x64I8: {
		Name: "llvm.amdgcn.smfmac.i32.32x32x64.i8", Flags: convergent | divergent, ImmArgs: 0b110000,
	},
	Softwqm:                {Name: "llvm.amdgcn.softwqm"},
	Sqrt:                   {Name: "llvm.amdgcn.sqrt"},
	StrictWQM:              {Name: "llvm.amdgcn.strict.wqm", Flags: convergent},
	StrictWWM:              {Name: "llvm.amdgcn.strict.wwm", Flags: convergent},
	StructAtomicBufferLoad: {Name: "llvm.amdgcn.struct.atomic.buffer.load", Flags: effects, ImmArgs: 0b10000},
	StructBufferAtomicAdd: {
		Name: "llvm.amdgcn.struct.buffer.atomic.add", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicAnd: {
		Name: "llvm.amdgcn.struct.buffer.atomic.and", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicCmpswap: {
		Name: "llvm.amdgcn.struct.buffer.atomic.cmpswap", Flags: effects | divergent, ImmArgs: 0b1000000,
	},
	StructBufferAtomicCondSubU32: {
		Name: "llvm.amdgcn.struct.buffer.atomic.cond.sub.u32", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicDec: {
		Name: "llvm.amdgcn.struct.buffer.atomic.dec", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicFadd: {
		Name: "llvm.amdgcn.struct.buffer.atomic.fadd", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicFmax: {
		Name: "llvm.amdgcn.struct.buffer.atomic.fmax", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicFmin: {
		Name: "llvm.amdgcn.struct.buffer.atomic.fmin", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicInc: {
		Name: "llvm.amdgcn.struct.buffer.atomic.inc", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicOr: {
		Name: "llvm.amdgcn.struct.buffer.atomic.or", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicSmax: {
		Name: "llvm.amdgcn.struct.buffer.atomic.smax", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicSmin: {
		Name: "llvm.amdgcn.struct.buffer.atomic.smin", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicSub: {
		Name: "llvm.amdgcn.struct.buffer.atomic.sub", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicSwap: {
		Name: "llvm.amdgcn.struct.buffer.atomic.swap", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicUmax: {
		Name: "llvm.amdgcn.struct.buffer.atomic.umax", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicUmin: {
		Name: "llvm.amdgcn.struct.buffer.atomic.umin", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferAtomicXor: {
		Name: "llvm.amdgcn.struct.buffer.atomic.xor", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructBufferLoad:        {Name: "llvm.amdgcn.struct.buffer.load", Flags: reads, ImmArgs: 0b10000},
	StructBufferLoadFormat:  {Name: "llvm.amdgcn.struct.buffer.load.format", Flags: reads, ImmArgs: 0b10000},
	StructBufferLoadLDS:     {Name: "llvm.amdgcn.struct.buffer.load.lds", Flags: effects, ImmArgs: 0b11000100},
	StructBufferStore:       {Name: "llvm.amdgcn.struct.buffer.store", Flags: writes, ImmArgs: 0b100000},
	StructBufferStoreFormat: {Name: "llvm.amdgcn.struct.buffer.store.format", Flags: writes, ImmArgs: 0b100000},
	StructPtrAtomicBufferLoad: {
		Name: "llvm.amdgcn.struct.ptr.atomic.buffer.load", Flags: effects, ImmArgs: 0b10000,
	},
	StructPtrBufferAtomicAdd: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.add", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicAnd: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.and", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicCmpswap: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.cmpswap", Flags: effects | divergent, ImmArgs: 0b1000000,
	},
	StructPtrBufferAtomicCondSubU32: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.cond.sub.u32", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicDec: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.dec", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicFadd: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.fadd", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicFmax: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.fmax", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicFmin: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.fmin", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicInc: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.inc", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicOr: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.or", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicSmax: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.smax", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicSmin: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.smin", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicSub: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.sub", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicSwap: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.swap", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicUmax: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.umax", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicUmin: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.umin", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferAtomicXor: {
		Name: "llvm.amdgcn.struct.ptr.buffer.atomic.xor", Flags: effects | divergent, ImmArgs: 0b100000,
	},
	StructPtrBufferLoad: {Name: "llvm.amdgcn.struct.ptr.buffer.load", Flags: reads, ImmArgs: 0b10000},
	StructPtrBufferLoadFormat: {
		Name: "llvm.amdgcn.struct.ptr.buffer.load.format", Flags: reads, ImmArgs: 0b10000,
	},
	StructPtrBufferLoadLDS: {
		Name: "llvm.amdgcn.struct.ptr.buffer.load.lds", Flags: effects, ImmArgs: 0b11000100,
	},
	StructPtrBufferStore: {Name: "llvm.amdgcn.struct.ptr.buffer.store", Flags: writes, ImmArgs: 0b100000},
	StructPtrBufferStoreFormat: {
		Name: "llvm.amdgcn.struct.ptr.buffer.store.format", Flags: writes, ImmArgs: 0b100000,
	},
	StructPtrTbufferLoad:    {Name: "llvm.amdgcn.struct.ptr.tbuffer.load", Flags: reads, ImmArgs: 0b110000},
	StructPtrTbufferStore:   {Name: "llvm.amdgcn.struct.ptr.tbuffer.store", Flags: writes, ImmArgs: 0b1100000},
	StructTbufferLoad:       {Name: "llvm.amdgcn.struct.tbuffer.load", Flags: reads, ImmArgs: 0b110000},
	StructTbufferStore:      {Name: "llvm.amdgcn.struct.tbuffer.store", Flags: writes, ImmArgs: 0b1100000},
	Sudot4:                  {Name: "llvm.amdgcn.sudot4", ImmArgs: 0b100101},
	Sudot8:                  {Name: "llvm.amdgcn.sudot8", ImmArgs: 0b100101},
	SWMMACBf1616x16x32Bf16:  {Name: "llvm.amdgcn.swmmac.bf16.16x16x32.bf16", Flags: convergent | divergent},
	SWMMACF1616x16x32F16:    {Name: "llvm.amdgcn.swmmac.f16.16x16x32.f16", Flags: convergent | divergent},
	SWMMACF3216x16x32Bf16:   {Name: "llvm.amdgcn.swmmac.f32.16x16x32.bf16", Flags: convergent | divergent},
	SWMMACF3216x16x32Bf8Bf8: {Name: "llvm.amdgcn.swmmac.f32.16x16x32.bf8.bf8", Flags: convergent | divergent},
	SWMMACF3216x16x32Bf8Fp8: {Name: "llvm.amdgcn.swmmac.f32.16x16x32.bf8.fp8", Flags: convergent | divergent},
	SWMMACF3216x16x32F16:    {Name: "llvm.amdgcn.swmmac.f32.16x16x32.f16", Flags: convergent | divergent},
	SWMMACF3216x16x32Fp8Bf8: {Name: "llvm.amdgcn.swmmac.f32.16x16x32.fp8.bf8", Flags: convergent | divergent},
	SWMMACF3216x16x32Fp8Fp8: {Name: "llvm.amdgcn.swmmac.f32.16x16x32.fp8.fp8", Flags: convergent | divergent},
	SWMMACI3216x16x32Iu4: {
		Name: "llvm.amdgcn.swmmac.i32.16x16x32.iu4", Flags: convergent | divergent, ImmArgs: 0b1000101,
	},
	SWMMACI3216x16x32Iu8: {
		Name: "llvm.amdgcn.swmmac.i32.16x16x32.iu8", Flags: convergent | divergent, ImmArgs: 0b1000101,
	},
	SWMMACI3216x16x64Iu4: {
		Name: "llvm.amdgcn.swmmac.i32.16x16x64.iu4", Flags: convergent | divergent, ImmArgs: 0b1000101,
	},
	Tanh:           {Name: "llvm.amdgcn.tanh"},
	TrigPreop:      {Name: "llvm.amdgcn.trig.preop"},
	Ubfe:           {Name: "llvm.amdgcn.ubfe"},
	Udot2:          {Name: "llvm.amdgcn.udot2", ImmArgs: 0b1000},
	Udot4:          {Name: "llvm.amdgcn.udot4", ImmArgs: 0b1000},
	Udot8:          {Name: "llvm.amdgcn.udot8", ImmArgs: 0b1000},
	Unreachable:    {Name: "llvm.amdgcn.unreachable", Flags: effects | convergent},
	UpdateDPP:      {Name: "llvm.amdgcn.update.dpp", Flags: convergent | divergent, ImmArgs: 0b111100},
	WaveBarrier:    {Name: "llvm.amdgcn.wave.barrier", Flags: effects | convergent},
	WaveID:         {Name: "llvm.amdgcn.wave.id"},
	WaveReduceAdd:  {Name: "llvm.amdgcn.wave.reduce.add", Flags: convergent, ImmArgs: 0b10},
	WaveReduceAnd:  {Name: "llvm.amdgcn.wave.reduce.and", Flags: convergent, ImmArgs: 0b10},
	WaveReduceMax:  {Name: "llvm.amdgcn.wave.reduce.max", Flags: convergent, ImmArgs: 0b10},
	WaveReduceMin:  {Name: "llvm.amdgcn.wave.reduce.min", Flags: convergent, ImmArgs: 0b10},
	WaveReduceOr:   {Name: "llvm.amdgcn.wave.reduce.or", Flags: convergent, ImmArgs: 0b10},
	WaveReduceSub:  {Name: "llvm.amdgcn.wave.reduce.sub", Flags: convergent, ImmArgs: 0b10},
	WaveReduceUmax: {Name: "llvm.amdgcn.wave.reduce.umax", Flags: convergent, ImmArgs: 0b10},
	WaveReduceUmin: {Name: "llvm.amdgcn.wave.reduce.umin", Flags: convergent, ImmArgs: 0b10},
	WaveReduceXor:  {Name: "llvm.amdgcn.wave.reduce.xor", Flags: convergent, ImmArgs: 0b10},
	Wavefrontsize:  {Name: "llvm.amdgcn.wavefrontsize"},
	WMMABf1616x16x16Bf16: {
		Name: "llvm.amdgcn.wmma.bf16.16x16x16.bf16", Flags: convergent | divergent, ImmArgs: 0b1000,
	},
	WMMABf1616x16x16Bf16Tied: {
		Name: "llvm.amdgcn.wmma.bf16.16x16x16.bf16.tied", Flags: convergent | divergent, ImmArgs: 0b1000,
	},
	WMMAF1616x16x16F16: {
		Name: "llvm.amdgcn.wmma.f16.16x16x16.f16", Flags: convergent | divergent, ImmArgs: 0b1000,
	},
	WMMAF1616x16x16F16Tied: {
		Name: "llvm.amdgcn.wmma.f16.16x16x16.f16.tied", Flags: convergent | divergent, ImmArgs: 0b1000,
	},
	WMMAF3216x16x16Bf16:   {Name: "llvm.amdgcn.wmma.f32.16x16x16.bf16", Flags: convergent | divergent},
	WMMAF3216x16x16Bf8Bf8: {Name: "llvm.amdgcn.wmma.f32.16x16x16.bf8.bf8", Flags: convergent | divergent},
	WMMAF3216x16x16Bf8Fp8: {Name: "llvm.amdgcn.wmma.f32.16x16x16.bf8.fp8", Flags: convergent | divergent},
	WMMAF3216x16x16F16:    {Name: "llvm.amdgcn.wmma.f32.16x16x16.f16", Flags: convergent | divergent},
	WMMAF3216x16x16Fp8Bf8: {Name: "llvm.amdgcn.wmma.f32.16x16x16.fp8.bf8", Flags: convergent | divergent},
	WMMAF3216x16x16Fp8Fp8: {Name: "llvm.amdgcn.wmma.f32.16x16x16.fp8.fp8", Flags: convergent | divergent},
	WMMAI3216x16x16Iu4: {
		Name: "llvm.amdgcn.wmma.i32.16x16x16.iu4", Flags: convergent | divergent, ImmArgs: 0b100101,
	},
	WMMAI3216x16x16Iu8: {
		Name: "llvm.amdgcn.wmma.i32.16x16x16.iu8", Flags: convergent | divergent, ImmArgs: 0b100101,
	},
	WMMAI3216x16x32Iu4: {
		Name: "llvm.amdgcn.wmma.i32.16x16x32.iu4", Flags: convergent | divergent, ImmArgs: 0b100101,
	},
	WorkgroupIDX:       {Name: "llvm.amdgcn.workgroup.id.x", Flags: uniform},
	WorkgroupIDY:       {Name: "llvm.amdgcn.workgroup.id.y", Flags: uniform},
	WorkgroupIDZ:       {Name: "llvm.amdgcn.workgroup.id.z", Flags: uniform},
	WorkitemIDX:        {Name: "llvm.amdgcn.workitem.id.x", Flags: divergent},
	WorkitemIDY:        {Name: "llvm.amdgcn.workitem.id.y", Flags: divergent},
	WorkitemIDZ:        {Name: "llvm.amdgcn.workitem.id.z", Flags: divergent},
	WQM:                {Name: "llvm.amdgcn.wqm"},
	WQMDemote:          {Name: "llvm.amdgcn.wqm.demote", Flags: writes},
	WQMVote:            {Name: "llvm.amdgcn.wqm.vote", Flags: convergent},
	Writelane:          {Name: "llvm.amdgcn.writelane", Flags: convergent | divergent},
	WWM:                {Name: "llvm.amdgcn.wwm", Flags: convergent},
	Frameaddress:       {Name: "llvm.frameaddress", ImmArgs: 0b1},
	R600ReadLocalSizeX: {Name: "llvm.r600.read.local.size.x"},
	R600ReadLocalSizeY: {Name: "llvm.r600.read.local.size.y"},
	R600ReadLocalSizeZ: {Name: "llvm.r600.read.local.size.z"},
	R600ReadNgroupsX:   {Name: "llvm.r600.read.ngroups.x"},
	R600ReadNgroupsY:   {Name: "llvm.r600.read.ngroups.y"},
	R600ReadNgroupsZ:   {Name: "llvm.r600.read.ngroups.z"},
	Returnaddress:      {Name: "llvm.returnaddress", ImmArgs: 0b1},
	SetRounding:        {Name: "llvm.set.rounding", Flags: effects},
	Sponentry:          {Name: "llvm.sponentry"},
}
