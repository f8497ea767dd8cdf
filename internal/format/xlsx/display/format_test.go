package display

import (
	"math/rand/v2"
	"testing"
)

func TestNumber(t *testing.T) {
	const moment = 45366.5729166667 // 2024-03-15 13:45
	for _, c := range []struct {
		code  string
		value float64
		want  string
	}{
		{"General", 0.30000000000000004, "0.3"}, {"", 123456789012, "123456789012"}, {"@", -2.5, "-2.5"}, {"General", 0.00001, "0.00001"},
		{"0.00", 2.675, "2.68"}, {"#,##0.00", 999999.996, "1,000,000.00"}, {"0.0#", 5, "5.0"}, {"0.0%", 0.256, "25.6%"}, {"0", -0.2, "0"},
		{BuiltIn(39), -1234.5, "(1,234.50)"}, {"[$€-407] #,##0.00", -1234.5, "-€ 1,234.50"}, {`[Red]+0;-0;"nil"`, 0, "nil"}, {";;;", 4, ""},
		{`_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)`, 0, "$-"}, {"000-00-0000", 45367, "000-04-5367"},
		{`0.0,,"M"`, 1250000, "1.3M"}, {`[>=1000]0.0,"k";0`, 45366, "45.4k"}, {`[>=1000]0.0,"k";0`, 12, "12"},
		{"0.00E+00", 999999.996, "1.00E+06"}, {"##0.0E+0", 0.5, "500.0E-3"}, {"# ??/??", 2.675, "2 27/40"}, {"# ?/8", 0.5, "4/8"},
		{BuiltIn(14), moment, "2024-03-15"}, {"dddd, mmmm d, yyyy", moment, "Friday, March 15, 2024"}, {"DD/MM/YY HH:MM:SS", moment, "15/03/24 13:45:00"},
		{"h:mm AM/PM", moment, "1:45 PM"}, {"[h]:mm", 1.5, "36:00"}, {"mm:ss.0", 61.5 / 86400, "01:01.5"}, {"yyyy-mm-dd", 1, "1900-01-01"}, {"yyyy-mm-dd", -1, "-1"},
		{"0.00;[Red]0.00", -1234.5, "-1234.50"}, {"[Red][<0]0;0", -3, "-3"}, {"0;0-", -3, "3-"}, {`0;"▲"0`, -3, "-▲3"}, {"0;[Red]0", -0.2, "0"}, {"0.0 kg", 2, "2.0 kg"},
		{`[$-411]ggge"年"m"月"d"日"`, moment, "令和6年3月15日 (2024-03-15)"}, {"[$-ja-JP]ge-m-d", 43585, "H31-4-30 (2019-04-30)"}, {"[$-404]e/m/d", moment, "113/3/15 (2024-03-15)"},
		{"[$-1070000]d/m/yyyy", moment, "15/3/2567 (2024-03-15)"}, {"[$-th-TH,107]d/m/yy", moment, "15/3/67 (2024-03-15)"}, {"d/m/bbbb", moment, "15/3/2567 (2024-03-15)"},
		{"B2dd/mm/yyyy", 45366, "2024-03-15"}, {"[$-411]yyyy/m/d aaa", moment, "2024/3/15 Fri"}, {"e-mm-dd", moment, "2024-03-15"}, {BuiltIn(81), moment, "2024-03-15"},
	} {
		if got := Parse(c.code).Number(c.value, false); got != c.want {
			t.Errorf("%v as %s is %q, want %q", c.value, c.code, got, c.want)
		}
	}
	if got := Parse("yyyy-mm-dd").Number(moment-1462, true); got != "2024-03-15" {
		t.Errorf("in the 1904 system: %s", got)
	}
}

func TestNoCodePanics(t *testing.T) {
	random, alphabet := rand.New(rand.NewPCG(1, 2)), []rune(`00##?.,%/@E+-;"[]\_*$<>=ymdhsagerb28 é`)
	for range 30000 {
		code := make([]rune, random.IntN(9))
		for i := range code {
			code[i] = alphabet[random.IntN(len(alphabet))]
		}
		for _, v := range []float64{0, -0.999999, 45366.57, 1e308, 5e-324} {
			Parse(string(code)).Number(v, false)
		}
	}
}
