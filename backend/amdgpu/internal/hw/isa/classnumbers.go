package isa

import (
	"strings"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

// classNumbers are those by which MIR names a class in inline assembly (observed with llc 21.1.8).
var classNumbers = map[string]int{
	"VGPR_32": 33, "AGPR_32": 32, "SReg_32": 35, "AReg_64": 52,
	"AReg_96": 69, "AReg_128": 91, "AReg_160": 116, "AReg_192": 143,
	"AReg_224": 172, "AReg_256": 205, "AReg_288": 240, "AReg_320": 278,
	"AReg_352": 320, "AReg_384": 366, "AReg_512": 414, "AReg_1024": 477,
	"VReg_64": 53, "VReg_96": 72, "VReg_128": 92, "VReg_160": 119,
	"VReg_192": 144, "VReg_224": 175, "VReg_256": 206, "VReg_288": 243,
	"VReg_320": 279, "VReg_352": 323, "VReg_384": 367, "VReg_512": 415,
	"VReg_1024": 478, "SGPR_64": 64, "SGPR_96": 85, "SGPR_128": 109,
	"SGPR_160": 136, "SGPR_192": 164, "SGPR_224": 196, "SGPR_256": 231,
	"SGPR_288": 268, "SGPR_320": 307, "SGPR_352": 352, "SGPR_384": 399,
	"SGPR_512": 455, "SGPR_1024": 549, "VReg_64_Align2": 58, "VReg_96_Align2": 78,
	"VReg_128_Align2": 97, "VReg_160_Align2": 126, "VReg_192_Align2": 150, "VReg_224_Align2": 183,
	"VReg_256_Align2": 213, "VReg_288_Align2": 252, "VReg_320_Align2": 287, "VReg_352_Align2": 333,
	"VReg_384_Align2": 376, "VReg_512_Align2": 426, "VReg_1024_Align2": 497, "AReg_64_Align2": 56,
	"AReg_96_Align2": 74, "AReg_128_Align2": 95, "AReg_160_Align2": 122, "AReg_192_Align2": 148,
	"AReg_224_Align2": 179, "AReg_256_Align2": 211, "AReg_288_Align2": 248, "AReg_320_Align2": 285,
	"AReg_352_Align2": 329, "AReg_384_Align2": 374, "AReg_512_Align2": 424, "AReg_1024_Align2": 495,
}

// LLVMClass gives the spelling and the number that inline assembly has for a class.
func LLVMClass(c *target.RegClass) (name string, number int) {
	for name, number := range classNumbers {
		if strings.EqualFold(name, c.Name) {
			return name, number
		}
	}
	return c.Name, -1
}
