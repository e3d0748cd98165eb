package lotimport_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

func prepare(t *testing.T, file string, target lotimport.Target) (*lotimport.Plan, error) {
	sheet, err := lotsheet.Read([]byte(file), lotsheet.Options{Currency: "EUR"})
	require.NoError(t, err)
	target.Sale = &domain.Sale{Terms: &domain.SaleTerms{Currency: "EUR"}}
	return lotimport.Prepare(sheet, target)
}

func TestARowMatchedByItsTextKeepsItsLotsConsignor(t *testing.T) {
	lot := new(domain.State)
	lot.ID, lot.Terms = uuid.New(), &domain.Terms{
		Title: "Sovereign", Description: "22ct", StartingPrice: 200_00, ReservePrice: 400_00,
		Lot: domain.Lot{Number: "1", ConsignorID: "V1"},
	}
	target := lotimport.Target{Lots: []*domain.State{lot}}
	for _, file := range []string{
		"Title,Description,Start,Reserve,Vendor\nSovereign,22ct,200,,V2\nLamp,Brass,5,,V2",
		"Title,Description,Start,Vendor\nSovereign,Worn,200,V2",
		"Title,Start,Vendor\nSovereign,200,V2",
		"Title,Start,Vendor\nSovereign,200,",
	} {
		_, err := prepare(t, file, target)
		require.ErrorContains(t, err, "not the same consignor", file)
	}
	for _, file := range []string{"Title,Start,Vendor\nSovereign,150,V1", "Lot,Vendor\n1,V2"} {
		plan, err := prepare(t, file, target)
		require.NoError(t, err)
		require.Equal(t, lot.ID, plan.Command.Lots[0].ID)
	}
}

func TestARelistingSaysWhatItGoesWithout(t *testing.T) {
	target := lotimport.Target{TakenIDs: map[string]uuid.UUID{"K4": uuid.New()}}
	plan, err := prepare(t, "Lot,Stock No,Title,Start,Qty\n10,K4,Rug,40,1", target)
	require.NoError(t, err)
	require.Len(t, plan.Notes, 1)
	require.Contains(t, plan.Notes[0], "no column for consignor_id, reserve_price")

	plan, err = prepare(t, "Lot,Stock No,Title,Start\n10,K5,Rug,40", target)
	require.NoError(t, err)
	require.Empty(t, plan.Notes)
}
