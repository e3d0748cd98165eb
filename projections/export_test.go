package projections

var (
	Tables   = tables
	LotOrder = lotOrder
)

func (r *Reader) SetSearchBounds(walk, matches int) { r.bounds = searchBounds{walk, matches} }
