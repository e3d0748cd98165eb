package lotsheet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The first line of each field is what the first release documented.
var knownHeadings = map[Field]string{
	LotNumber: `lot_number; Lot; LotNum; Lot No; Lot Nr; Lot #; Lot No.
		Item #; Item Number; Number; Catalog No; Package Number; Losnummer; Los-Nr.; N° de lot; Kavelnummer; Lotto`,
	lotSuffix: `Lot Ext; Lot Suffix; Lot Extension
		Lot Num Ext`,
	Title: `title; Lot Title; Name; Lot Name; Item Name; Item Title
		*Title; Lead; Listing Name; Short Description; TITLE_EN; Titel; Titre; Título`,
	Description: `description; Lot Description; Item Description; Desc
		Full Description; Beschreibung; Désignation; Omschrijving`,
	Category: `category; Lot Category
		CategoryCode; Category Name; Catégorie`,
	LowEstimate: `low_estimate; Low Est; Lo Est; Est Low; Estimate Low; Min Estimate; Presale Estimate Min
		Presale Estimate Min Each; Estimate From; Lower Estimate (£); Estimation basse; Schätzpreis von; Stima minima`,
	HighEstimate: `high_estimate; High Est; Hi Est; Est High; Estimate High; Max Estimate; Presale Estimate Max
		Estimate To; Upper Estimate; Top Estimate; Estimation haute; Oberer Schätzpreis`,
	estimates: `Estimate; Guide Price; Estimate Range; Schätzpreis`,
	StartingPrice: `starting_price; Start; Start Price; Start Bid; Starting Bid; Opening Bid; Opening Price; Min Bid
		Minimum Bid; Start Bid Each; Start bidding from (optional); lot_start_price; Minimum Opening Bid; Ausruf
		Startpreis; Mindestgebot; Mise à prix; Precio de salida; Base d'asta; Startbod; Lance inicial`,
	ReservePrice: `reserve_price; Reserve; Reserve Amount; Reserve (EUR)
		Reserve Each; Total Reserve; Reserve per unit; Vendor Reserve; Seller's Reserve; Res.; Prix de réserve
		Limitpreis; Prezzo di riserva; Reserve (kr); Reserve US$`,
	BuyNowPrice: `buy_now_price; Buy Now; Buy It Now
		BuyItNowPrice; Buyout; BIN Price; Win It Now; Sofortkaufpreis; Achat immédiat`,
	Images: `images; Image; Image URL; ImageFile; Photo; Photo URL; ImageFile.12; Image #2; Photo URLs
		PicURL; Main Image; ExtraImages; Public photo URL; Item photo URL; Bild 1`,
	ConsignorID: `consignor_id; Consignor; Consigner; Consignor Number; Seller; Vendor; Seller ID
		Seller Code; Vendor Ref; Vendor No.; Owner code; Einlieferer-Nr.; Vendeur`,
	ExternalID: `external_id; SKU; Inventory ID; Inventory Number; Stock Number
		CustomLabel; Custom label (SKU); Stock #; Your Reference Number (optional); ItemId`,
	LinkGroup:    `link_group; Linked Group; Linked Lots`,
	Quantity:     `Quantity; Qty; *Quantity; Lot Qty; Menge; Quantité`,
	Increment:    `Increment; BidIncrement; Minimum Raise; Bid Step; Gebotsschritt`,
	RunningOrder: `Sale Order; Running Order; Sequence; Sort Order; Seq`,
	Premium:      `Buyer's Premium; Buyers Premium %; BP; Aufgeld`,
	Commission:   `Commission; Seller Commission Rate; Vendor's commission (%)`,
	HammerTax:    `VAT on hammer; Hammer Tax %`,
	PremiumTax:   `VAT on premium`,
}

func split(headings string) (each []string) {
	for heading := range strings.FieldsFuncSeq(headings, func(r rune) bool { return r == ';' || r == '\n' }) {
		each = append(each, strings.TrimSpace(heading))
	}
	return each
}

func TestHeadingsAreKnownByTheirWordsHoweverTheyAreSpelt(t *testing.T) {
	for field, headings := range knownHeadings {
		for _, h := range split(headings) {
			for _, spelt := range []string{h, strings.ToUpper(h), strings.ToLower(h), strings.ReplaceAll(h, " ", "_")} {
				if _, f := recognise(spelt); f.field != field {
					t.Errorf("%q is read as %q, not as %s", spelt, f.field, field)
				}
			}
		}
	}
	for _, field := range Fields() {
		_, f := recognise(string(field))
		require.True(t, f.field == field || field == bidsFor, field)
	}
}

func TestAnUnreadHeadingIsDoubtedIfItBearsOnMoney(t *testing.T) {
	const doubted = `Reserve (confidential); Reserve 2; Reserve %; No Reserve; Has Reserve; Resreve; Reserv; NETRESERVE
		Reserve (000s); Price; Sale Price; Lowest Price; Lowest acceptable; Minimum; Min. Sale Amount; Floor; Limit
		Mindestpreis; Vendor minimum; Seller Name; Consignor Email; Owner; Supplier; Max Bid; Absentee Bid; Units
		No. of items; Pieces; Qty per box; Increment Table; Quanity; Commission Code; VAT; Start (final); Buy Now Only
		Low Estimate (revised); Minimum value; Unit Price`
	const harmless = `Shelf; Condition; Value; Fair Market Value; Retail Price; Hammer Price; Hammer
		End Time; Domestic Flat Shipping Price; Quantity Sold; Estimated Value; Estimated age; Min Age; Weight limit
		Seller Notes; Previous owner; Resin; Bin; Quality; Notes; Donor; Photo credit; Order Number; C:Unit Quantity
		D: Number of items (optional); Dimension Unit; Bidder Number; Auction ID; Private Note; Lot Link URLs; Size`
	for want, headings := range map[bool]string{true: doubted, false: harmless} {
		for _, heading := range split(headings) {
			if p, f := recognise(heading); f.field != "" || (p.doubt() != "") != want {
				t.Errorf("%q is read as %q, and looks like %q", heading, f.field, p.doubt())
			}
		}
	}
}

func TestTheTableUsesOnlyItsOwnWordsAndEachOnce(t *testing.T) {
	senses, seen := map[string]bool{"9": true}, map[string]bool{}
	for _, entry := range append([]string{"- " + fillers}, vocabulary...) {
		senses[strings.Fields(entry)[0]] = true
		for _, spelling := range strings.Fields(entry) {
			require.False(t, seen[spelling] && spelling != "|", spelling)
			require.LessOrEqual(t, len(spelling), longestWord)
			seen[spelling] = true
		}
	}
	used := strings.Fields(vague)
	for _, f := range forms {
		used = append(used, f.allowed...)
	}
	for _, d := range doubts {
		used = append(used, strings.Fields(d.senses+" "+d.unless)...)
	}
	for _, sense := range used {
		require.True(t, senses[sense], sense)
	}
}

// Whatever surrounds the word, a filled column headed with it is the reserve or stops the import.
func FuzzAReserveIsNeverDropped(f *testing.F) {
	for _, headings := range knownHeadings {
		f.Add(split(headings)[0], "")
		f.Add("", split(headings)[0])
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		heading := strings.TrimSpace(strings.ToValidUTF8(before+" Reserve "+after, "?"))
		if len(heading) > 200 || strings.Contains(heading, "\x00") {
			t.Skip()
		}
		file := "Lot,Title,\"" + strings.ReplaceAll(heading, `"`, `""`) + "\"\n1,Vase,70\n"
		sheet, err := Read([]byte(file), Options{Currency: "EUR"})
		if err != nil {
			require.ErrorAs(t, err, new(Faults))
			return
		}
		if c := sheet.Columns[2]; !c.chosen && !attribute.MatchString(heading) {
			require.EqualValues(t, 7000, sheet.Rows[0].ReservePrice, "%q is read as %s", heading, c.Field)
		}
	})
}
