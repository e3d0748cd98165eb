package projections

var (
	Tables   = tables
	LotOrder = lotOrder
)
