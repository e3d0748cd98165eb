//go:build slow

package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func (b *tab) choose(sheet string) {
	path := filepath.Join(b.t.TempDir(), "lots.csv")
	require.NoError(b.t, os.WriteFile(path, []byte(sheet), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.CSS(".drop input"), []string{path}))
}

func TestAnOperatorMapsASheetOnceAndSavesWhatTheySaw(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	b := newTab(t, s)
	b.signIn(outcrytest.AdminKey)
	openDraft := func() apitest.Sale {
		sale := apitest.DraftSale(s, nil)
		b.open("/console" + strings.TrimPrefix(sale.Path, "/v1"))
		return sale
	}
	const header, save = "Item Name,Floor,Condition,Low Est\n", "[data-step=save]:enabled"

	sale := openDraft()
	b.choose(header + "Bench vise,30,<i>worn</i>,40\n")
	b.sees("#import-faults", "looks like a price, and was not read; choose how to read it")
	b.sees("#import-columns", "<i>worn</i>")
	b.audit("import-columns")
	b.enter("#column-2", "Reserve")
	b.sees("#import-faults", "Missing starting prices")
	b.enter("#column-3", "Show")
	b.enter("[name=default_start]", "50%")
	b.sees("#import-changes", "Starting price €20.00 Reserve price €30.00 Details.condition")
	require.Empty(t, sale.Lots())

	b.focus(save)
	sale.Upload("", "Lot,Title,Start\n1,Anvil,10\n").Expect(200)
	b.press(save)
	b.sees("#import-report", "differ from the preview")
	require.Len(t, sale.Lots(), 1)
	b.press("[data-step=preview]")
	b.press(save)
	b.sees("#import-report", "Imported")
	require.Equal(t, []string{"Anvil <nil> <nil>", "Bench vise 3000 map[Condition:<i>worn</i>]"},
		apitest.Columns(sale.Lots(), "title", "reserve_price", "details"))
	exported := b.eval(`fetch(document.querySelector("#import [href$=csv]").href).then(r => r.text())`)
	require.Contains(t, exported, "30.00")

	openDraft()
	b.choose(header + "Lathe,300,good,400\n")
	b.sees("#import-changes", "Starting price €200.00 Reserve price €300.00")
	b.sees("#import-recalled", "last made for the same headings")
	b.audit("import-recalled")
	b.press("[data-step=forget]")
	b.sees("#import-faults", "looks like a price")
}
