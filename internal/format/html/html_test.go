package html

import (
	"net/url"
	"strings"
	"testing"
)

func convert(t *testing.T, source string, readable bool) Page {
	t.Helper()
	address, _ := url.Parse("https://me:secret@example.com/guide/start")
	page, err := Convert(source, Options{Address: address, Readable: readable})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		`<h2>A</h2><script>x</script><p>See <a href="next">this</a>.`:        "## A\n\nSee [this](https://example.com/guide/next).\n",
		`<base href="/v2/"><a href="a">b</a>`:                                "[b](https://example.com/v2/a)\n",
		`<table><tr><td>a<td>b|c<tr><td>1<br>2<td>3</table>`:                 "| a | b\\|c |\n|---|---|\n| 1  <br />2 | 3 |\n",
		`<table><tr><td><ul><li>a</ul><td>b<td>c</table>`:                    "- a\n\nb\n\nc\n",
		"<pre><code class=language-go>if a &lt; b {\n\tc()\n}</code></pre>":  "```go\nif a < b {\n\tc()\n}\n```\n",
		`<p>A <img alt="dot" src="data:image/png;base64,AAAA"><svg>x</svg>.`: "A dot.\n",
		`10<sup>-6</sup> on the 2<sup>nd</sup>`:                              "10⁻⁶ on the 2nd\n",
		`<a name=top>no link</a>`:                                            "no link\n",
		`<dl><dt>term<dd>meaning</dl>`:                                       "term\n\nmeaning\n",
		`<table><tr><td colspan=99999999>a</table>`:                          "| a |\n|---|\n",
	} {
		if got := convert(t, source, false).Markdown; got != want {
			t.Errorf("%s gave\n%q, want\n%q", source, got, want)
		}
	}
}

func TestLinksOfAFileLeadToFiles(t *testing.T) {
	address, _ := url.Parse("file:///site/guide/start.html")
	prose := strings.Repeat("<p>"+strings.Repeat("Bread needs flour, water, salt and a good deal of time. ", 6)+"</p>", 5)
	const links = `<p><a href="next page.html">a</a> <a href="/top.html#b">b</a> <img alt="c" src="../c.png"> <a href="https://example.com/d">d</a>`
	const want = "[a](file:///site/guide/next%20page.html) [b](file:///top.html#b) ![c](file:///site/c.png) [d](https://example.com/d)\n"
	for _, readable := range []bool{false, true} {
		page, err := Convert(prose+links, Options{Address: address, Readable: readable})
		if err != nil || page.Reduced != readable || !strings.HasSuffix(page.Markdown, want) {
			t.Errorf("got %+v, %v; want it to end in %q", page, err, want)
		}
	}
}

func TestMeaningSurvives(t *testing.T) {
	for source, want := range map[string]string{
		`2<sup>n</sup> 2<sup>n+1</sup> 10<sup>2.5</sup> 10<sup><span>6</span></sup>`: "2^n 2^(n+1) 10^(2.5) 10⁶",
		`in 1990<sup><a href="#n">3</a></sup>, Oven<sup>®</sup><sup>[1]</sup>`:       "in 1990³, Oven®[1]",
		`log<sub>2</sub>8 x<sub>i</sub>`:                                             "log₂8 x_i",
		`<math alttext="\frac{1}{2}"><mn>1</mn><mn>2</mn></math>`:                    `$\frac{1}{2}$`,
		`<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>`:    "1/(x^2)",
		`snake_case_name List&lt;T&gt; 2*3 a[0] C:\dir &amp;lt; a&amp;b`:             `snake_case_name List<T> 2*3 a[0] C:\dir &lt; a&b`,
		`<ul><li><input type=checkbox checked> a<li><input type=checkbox> b</ul>`:    "- [x] a\n- [ ] b",
		`<select><option>1<option>2</select><button>Go</button>`:                     "1 2 Go",
		`<meta http-equiv=Refresh content="0; URL='new?a=1'">`:                       "This page leads on to [another page](https://example.com/guide/new?a=1)",
		`<frameset><frame src=/a></frameset>`:                                        "A frame shows [another page](https://example.com/a)",
	} {
		if got := convert(t, source, true).Markdown; got != want+"\n" {
			t.Errorf("%s gave\n%q, want\n%q", source, got, want)
		}
	}
}

func TestReadableKeepsTheArticleWithItsCode(t *testing.T) {
	prose := strings.Repeat("<p>"+strings.Repeat("Bread needs flour, water, salt and a good deal of time. ", 6)+"</p>", 5)
	for _, code := range []string{"<pre>bake --hot</pre>", `<div class="sidebar"><pre>bake --hot</pre></div>`} {
		source := `<title>Bread</title><nav><a href="/">Home page</a></nav><main>` + prose + code + `</main><footer>Imprint</footer>`
		page := convert(t, source, true)
		if !page.Reduced || !strings.HasPrefix(page.Markdown, "# Bread\n") || !strings.Contains(page.Markdown, "bake --hot") || strings.Contains(page.Markdown, "Home page") {
			t.Errorf("got %+v", page)
		}
		if whole := convert(t, source, false); whole.Reduced || !strings.Contains(whole.Markdown, "Imprint") {
			t.Errorf("got %+v", whole)
		}
	}
}

func TestCharsets(t *testing.T) {
	late := strings.Repeat(" ", 2000)
	for _, c := range []struct{ source, contentType, want string }{
		{"Caf\xe9", "text/html; charset=ISO-8859-1", "Café"},
		{"<meta charset=shift_jis>\x93\xfa\x96\x7b", "text/html", "日本"},
		{"\xff\xfeC\x00\xe9\x00", "text/html; charset=utf-8", "Cé"},
		{late + "Café", "", "Café"},
		{"Caf\xe9", "", "Café"},
	} {
		if got := Decode([]byte(c.source), c.contentType); !strings.HasSuffix(got, c.want) || strings.HasPrefix(got, "\ufeff") {
			t.Errorf("%q gave %q", c.source, got)
		}
	}
}

func TestATableCannotGrowVast(t *testing.T) {
	for _, rows := range []string{
		strings.Repeat("<tr>"+strings.Repeat("<td colspan=99 rowspan=99>a", 20), 100),
		"<tr>" + strings.Repeat("<td>a", 1000) + strings.Repeat("<tr><td>a", 1000),
	} {
		if got := convert(t, "<table>"+rows, false).Markdown; strings.Count(got, "a") != 2000 || len(got) > 20000 {
			t.Errorf("got %d bytes: %.200q", len(got), got)
		}
	}
	if got := convert(t, "<table><tr><td rowspan=2>a<td>b<tr><td>c</table>", false).Markdown; !strings.HasSuffix(got, "|  | c |\n") {
		t.Errorf("an ordinary span gave %q", got)
	}
}

func TestReadableDropsLinksWithinThePage(t *testing.T) {
	if got := convert(t, `<h2><a href="#use">Use</a><a href="#use">¶</a></h2>`, true).Markdown; got != "## Use\n" {
		t.Errorf("got %q", got)
	}
}
