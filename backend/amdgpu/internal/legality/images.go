package legality

import "github.com/litrun/litrun/backend/internal/mir"

func (g gcn) image(h *helper, mi *mir.Instr) result        { return refuse(h, mi) }
func (g gcn) intersectRay(h *helper, mi *mir.Instr) result { return refuse(h, mi) }
