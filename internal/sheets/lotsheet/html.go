package lotsheet

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

const blockTags = `p|br|div|ul|ol|li|h[1-6]|table|tr|hr|blockquote|dl|dt|dd|section|center`

var (
	// Only a tag that HTML has makes a text HTML, so that "marked <AB>" stays as it is.
	anyTag = regexp.MustCompile(`(?i)</?(` + blockTags + `|b|i|u|em|strong|span|font|a|img|sup|sub|html|body|script|` +
		`style)(\s+[\w-]+\s*=[^<>]*|\s*/?)>`)
	blockTag   = regexp.MustCompile(`(?i)</?(` + blockTags + `)[\s/>]`)
	entity     = regexp.MustCompile(`&(#\d+|#[xX][\da-fA-F]+|[A-Za-z]+\d*);`)
	spaces     = regexp.MustCompile(`[ \t\r\f\x{a0}]+`)
	lineEnds   = regexp.MustCompile(` ?\n ?`)
	blankLines = regexp.MustCompile(`\n{3,}`)
)

func decodeEntities(text string) string {
	if !strings.Contains(text, "&") {
		return text
	}
	return strings.TrimSpace(entity.ReplaceAllStringFunc(text, html.UnescapeString))
}

// plainText keeps the words, paragraphs and lists of HTML. Other text stays as it is.
func plainText(text string) string {
	if !strings.Contains(text, "<") || !anyTag.MatchString(text) {
		return decodeEntities(text)
	}
	if blockTag.MatchString(text) { // Its tags say where the lines end.
		text = strings.ReplaceAll(text, "\n", " ")
	}
	var plain strings.Builder
	lineIsEmpty, hidden := true, false
	for tokens := html.NewTokenizer(strings.NewReader(text)); tokens.Next() != html.ErrorToken; {
		t, add := tokens.Token(), ""
		switch {
		case t.Type == html.TextToken && !hidden:
			add = t.Data
		case t.Type == html.TextToken, t.Type == html.CommentToken, t.Type == html.DoctypeToken:
		case t.Data == "script", t.Data == "style", t.Data == "title", t.Data == "iframe", t.Data == "noscript":
			hidden = t.Type == html.StartTagToken
		default:
			add = layout(t, lineIsEmpty)
		}
		plain.WriteString(add)
		if add = strings.TrimRight(add, " \t"); add != "" {
			lineIsEmpty = strings.HasSuffix(add, "\n")
		}
	}
	text = lineEnds.ReplaceAllString(spaces.ReplaceAllString(plain.String(), " "), "\n")
	return strings.TrimSpace(blankLines.ReplaceAllString(text, "\n\n"))
}

// layout returns the text that stands for a tag.
func layout(tag html.Token, lineIsEmpty bool) string {
	newLine := "\n"
	if lineIsEmpty {
		newLine = ""
	}
	switch opens := tag.Type == html.StartTagToken; tag.Data {
	case "br":
		return "\n"
	case "p", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "table", "blockquote":
		return "\n\n"
	case "li":
		if opens {
			return newLine + "- "
		}
		return newLine
	case "div", "tr", "ul", "ol", "dl", "dt", "dd", "section", "center":
		return newLine
	case "td", "th":
		return " "
	}
	return ""
}
