package lotsheet

// This file is all that is known of headings. To read another vendor's, add its words here.

// vocabulary gives the words of each sense. The first names the sense, and those after "|" are in other languages.
// They are in lower case and without accents. A heading may run them together, as in STARTBID or Startpreis.
var vocabulary = []string{
	"lot | los lote lotto kavel",
	"lots",
	"item",
	"product package listing article object asset | artikel objekt objet oggetto",
	"catalog catalogue cat | katalog",
	"number no num nr nbr # | nummer numero nro n",
	"id code identifier | codigo codice kennung",
	"reference ref | referenz referencia riferimento referentie",
	"suffix ext extension | zusatz",
	"order sequence seq sequencing | reihenfolge ordre orden ordine volgorde",
	"sale auction running run sort display closing selling sell | auktion vente",
	"title | titel titre titulo titolo intitule",
	"name | nom nombre nome naam bezeichnung",
	"lead headline heading",
	"short brief | kurz",
	"full long detailed | lang",
	"description desc | beschreibung descripcion descrizione descricao beschrijving omschrijving designation " +
		"descriptif beskrivning beskrivelse",
	"category | kategorie categorie categoria kategori rubrik",
	"image images photo photos | bild bilder foto fotos imagen imagenes immagine immagini afbeelding afbeeldingen",
	"picture pictures pic pics img photograph photographs",
	"url urls file files filename filenames path src | datei",
	"main primary cover | haupt",
	"extra additional other more public gallery",
	"link linked links",
	"group",
	"sku",
	"external",
	"stock inventory inv | inventar lager inventaire inventario",
	"custom",
	"label",
	"outcry",
	"currency | wahrung waehrung devise moneda valuta",
	"type basis",

	"price prices pricing | preis prix precio prezzo prijs preco pris cena цена 価格 价格",
	"amount amt | betrag montant importe importo bedrag",
	"bid bids bidding | gebot gebots enchere puja offerta bod bud lance",
	"start starting starts opening open opener initial | ausruf aufruf rufpreis anfangs miseaprix depart salida " +
		"inicial partenza basedasta inzet openings wywolawcza 開始価格 起拍价",
	"reserve reserves res rsv resv rsrv rsve rsrve | limitpreis reserva riserva bevakningspris reservations limiet " +
		"最低落札価格 保留价",
	"estimate estimates est estimated guide | schatz schaetz schatzung schaetzung taxe estimation estimacion " +
		"estimativa stima schatting richt",
	"presale pre range",
	"low lo lower | unten untere unterer basse bas baja baixa laag",
	"high hi upper top | oben obere oberer haute haut alta hoog hoge",
	"minimum min | mindest minimal minima minimo",
	"maximum max | maxima maximo massima",
	"from | von van desde",
	"to | bis tot hasta",
	"lowest",
	"highest",
	"buy purchase win | kauf kaufen achat compra comprar compralo koop kopen",
	"now instant | sofort immediat inmediata ya subito direct nu",
	"buyout",
	"bin",
	"increment increments inc incr step raise increase | schritt steigerung erhohung pasdenchere incremento rilancio " +
		"verhoging stap",
	"quantity qty quant qnty | menge anzahl stuckzahl stueckzahl quantite qte cantidad quantita quantidade aantal " +
		"antal",
	"available",
	"each ea unit piece peritem foritem fortheitem | stuck stueck unitaire unitario stuk",
	"total whole perlot forlot forthelot | gesamt totale totaal",
	"seller sellers consignor consigner consignors vendor vendors vend vndr cnsgnr | einlieferer verkaufer " +
		"verkaeufer vendeur deposant vendedor venditore mandante inbrenger verkoper saljare cedente comitente " +
		"committente conferente commettant inzender",
	"owner supplier client consignee consignment consigned | eigentumer proprietaire propietario " +
		"proprietario eigenaar proveedor fornitore fournisseur lieferant leverancier consignatario",
	"buyer buyers | acheteur kaufer kaeufer comprador acquirente koper",
	"premium premiums prem bp | aufgeld opgeld",
	"commission commissions comm comms commn | provision abgeld comision commissione commissie provisie comissao " +
		"provvigione",
	"fee fees charge charges surcharge levy royalty | frais honoraires diritti spese gebuhr gebuhren gebuehr " +
		"gebuehren kosten gastos corretaje honorarios courtage",
	"rate percent percentage pct % | satz taux",
	"tax vat gst | mwst ust tva iva btw moms",
	"hammer | zuschlag zuschlags adjudication",
	"value valuation fmv worth | wert valeur valor valore waarde",
	"limit floor threshold acceptable net asking ask fixed base offer | limite utrop utrops",
	"count units pieces pcs items multiplier | uds unds unid unidades piezas pezzi unites stuks stck",
	"contact email mail phone telephone address first last surname",
	"date time day hour datetime year | datum zeit heure fecha",
	"aside shipping postage delivery freight retail msrp rrp list cost paid insurance insured sold realized " +
		"realised weight note notes comment comments instructions previous | versand verzend " +
		"livraison envio spedizione",
}

// fillers say nothing. They count only as whole words or between others, or Resin would be "res in".
const fillers = "a an the of for in it on at per s your our en optional required " +
	"d de del des di du la le l pro je"

// units are the words for money that are neither a sign nor a code, with what each stands for.
var units = map[string]string{
	"euro": "€", "euros": "€", "dollars": "$", "pounds": "£", "sterling": "£", "cents": "cents", "pence": "pence",
}

// homonyms are currency codes that, with no word for money beside them, may be short for another sense.
var homonyms = map[string]string{"vnd": "seller"}

// headings gives the senses that make a heading of each field, in any order. "?" marks one that may be missing, and
// "9" is any number. Each string lists equal forms; where a sheet has two, the earlier string wins, but never for a
// field that bears on money. An amount's heading may also have anyAmount, unless its form ends in a full stop.
var headings = []struct {
	field Field
	forms []string
}{
	{LotNumber, []string{"lot number?", "lot id, item lot number, sale lot number?", "item number", "product number",
		"catalog number", "number"}},
	{lotSuffix, []string{"lot number? suffix"}},
	{RunningOrder, []string{"order sale lot? number?", "order lot? item?"}},
	{Title, []string{"title lot? item?, name lot? item?", "title product, name product, title catalog",
		"lead lot? item?", "short title, short name", "short description lot? item?", "item, product"}},
	{Description, []string{"description lot? item?", "description full lot? item?", "description product",
		"description main, description catalog"}},
	{Category, []string{"category lot?", "category name? item? product?", "category main", "category id lot?"}},
	{Quantity, []string{"quantity lot? item? available? total?"}},
	{bidsFor, []string{"bid type, lot type, sale type, price type"}},
	{LowEstimate, []string{"estimate low presale? sale? value?, estimate from presale? sale?, estimate lowest, " +
		"estimate minimum presale? sale? value?, lowest., low."}},
	{HighEstimate, []string{"estimate high presale? sale? value?, estimate to presale? sale?, estimate highest, " +
		"estimate maximum presale? sale? value?, highest., high."}},
	{estimates, []string{"estimate presale? sale?"}},
	{StartingPrice, []string{"start bid? from? minimum? value? sale?, minimum bid"}},
	{ReservePrice, []string{"reserve bid? minimum? value? seller? sale?"}},
	{BuyNowPrice, []string{"buy now, buyout, bin price"}},
	{Increment, []string{"increment bid? minimum?"}},
	{Premium, []string{"premium buyer? rate? lot?, commission buyer rate?"}},
	{Commission, []string{"commission seller? rate? lot?, premium seller rate?"}},
	{HammerTax, []string{"tax hammer price? rate?, tax lot rate?"}},
	{PremiumTax, []string{"tax premium buyer? rate?"}},
	{Images, []string{"image url? link? name? main? extra? lot? item? product? 9?, image number 9, " +
		"picture url? link? name? main? extra? lot? item? product? 9?, picture number 9"}},
	{ConsignorID, []string{"seller id? number? reference? lot? item?, owner id, owner number"}},
	{ExternalID, []string{"sku, external id, stock id, stock number",
		"sku item? product? number? id?, custom label sku?", "stock reference, external reference",
		"item id, product id", "reference number? lot? item?"}},
	{LinkGroup, []string{"link group, link lots"}},
	{currencyCode, []string{"currency", "currency id"}},
	{OutcryID, []string{"outcry id"}},
}

const anyAmount = " price? amount? each? total? lot? item?"

// looseIDs is the first of ExternalID's forms that is too loose to be read in a sheet that numbers its lots.
const looseIDs = 3

// doubts give the senses for which an unread column stops the import, unless its heading has one that explains it.
var doubts = []struct{ senses, unless, looksLike string }{
	{"reserve", "", "a reserve"},
	{"seller owner", "date aside", "a seller"},
	{"increment", "aside", "an increment"},
	{"quantity", "aside", "a quantity"},
	{"start", "aside", "a starting price"},
	{"premium commission fee tax", "aside", "a charge"},
	{"price bid buyout", "aside value hammer", "a price"},
}

// vague senses are doubted only two at a time or in a heading without a strange word: "Min Sale", but not "Min Age".
const vague = "low lowest minimum limit estimate amount total each count buy now"
