package lotsheet

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	// nextURL finds where one address ends and the next begins. A comma alone does not part them, since an address
	// may hold one.
	nextURL = regexp.MustCompile(`(?i)[\s,;|]+(https?://)`)
	// nextFile finds the end of a file's name, which may hold spaces.
	nextFile = regexp.MustCompile(`(?i)(\.(?:jpe?g|png|gif|webp|avif|tiff?|svg|heic))\s+|[,;|]`)
	// What has a scheme or a host is no file name. If it is no web address either, the lot is refused.
	address     = regexp.MustCompile(`(?i)^([a-z][a-z\d+.-]+:|www\.|//)`)
	localFolder = regexp.MustCompile(`^(.*\\|[A-Za-z]:.*/)`)
)

func parseImageBase(text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(text))
	if err != nil || text != "" && (base.Scheme != "https" && base.Scheme != "http" || base.Host == "") {
		return nil, faultf(0, "image_base_url must be an http or https address, and %s is not", excerpt(text))
	}
	return base, nil
}

func (r *reader) readImages(row *Row, text string) {
	for part := range strings.SplitSeq(nextURL.ReplaceAllString(text, "\n$1"), "\n") {
		if part = strings.Trim(part, " \t|;"); address.MatchString(part) {
			row.Images = append(row.Images, part)
			continue
		}
		for name := range strings.SplitSeq(nextFile.ReplaceAllString(part, "$1\n"), "\n") {
			switch name = strings.TrimSpace(name); {
			case isNone(name):
			case r.imageBase.Host == "":
				row.ImagesWait = true
			default:
				row.Images = append(row.Images, r.imageAddress(name))
			}
		}
	}
}

func (r *reader) imageAddress(name string) string {
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	file := url.URL{Path: localFolder.ReplaceAllString(name, "")}
	return r.imageBase.JoinPath(file.EscapedPath()).String()
}
