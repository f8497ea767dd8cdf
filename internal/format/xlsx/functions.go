package xlsx

import (
	"fmt"
	"strings"

	"tend/internal/base/fault"
)

// A file names the functions that came after Excel 2007 with a prefix, or Excel shows #NAME?.
const (
	laterFunctions = " ACOT ACOTH AGGREGATE ARABIC ARRAYTOTEXT BASE BETA.DIST BETA.INV BINOM.DIST BINOM.DIST.RANGE BINOM.INV BITAND BITLSHIFT BITOR BITRSHIFT BITXOR" +
		" CEILING.MATH CEILING.PRECISE CHISQ.DIST CHISQ.DIST.RT CHISQ.INV CHISQ.INV.RT CHISQ.TEST COMBINA CONCAT CONFIDENCE.NORM CONFIDENCE.T COT COTH" +
		" COVARIANCE.P COVARIANCE.S CSC CSCH DAYS DECIMAL EXPON.DIST F.DIST F.DIST.RT F.INV F.INV.RT F.TEST FLOOR.MATH FLOOR.PRECISE FORECAST.ETS" +
		" FORECAST.LINEAR FORMULATEXT GAMMA GAMMA.DIST GAMMA.INV GAUSS HYPGEOM.DIST IFNA IFS ISFORMULA ISOWEEKNUM LOGNORM.DIST LOGNORM.INV MAXIFS MINIFS" +
		" MODE.MULT MODE.SNGL NEGBINOM.DIST NORM.DIST NORM.INV NORM.S.DIST NORM.S.INV NUMBERVALUE PDURATION PERCENTILE.EXC PERCENTILE.INC PERCENTRANK.EXC" +
		" PERCENTRANK.INC PERMUTATIONA PHI POISSON.DIST QUARTILE.EXC QUARTILE.INC RANK.AVG RANK.EQ RRI SEC SECH SHEET SHEETS SKEW.P STDEV.P STDEV.S SWITCH" +
		" T.DIST T.DIST.2T T.DIST.RT T.INV T.INV.2T T.TEST TEXTAFTER TEXTBEFORE TEXTJOIN UNICHAR UNICODE VALUETOTEXT VAR.P VAR.S WEIBULL.DIST XLOOKUP XMATCH XOR Z.TEST "
	// spillingFunctions give many cells.
	spillingFunctions = " CHOOSECOLS CHOOSEROWS DROP EXPAND FILTER HSTACK RANDARRAY SEQUENCE SORT SORTBY TAKE TEXTSPLIT TOCOL TOROW UNIQUE VSTACK WRAPCOLS WRAPROWS "
)

// calls reports whether a word of a formula calls one of some functions.
func calls(functions, word string, next byte) bool {
	return next == '(' && inWord(word[0]) && strings.Contains(functions, " "+strings.ToUpper(word)+" ")
}

func storedFormula(formula string) string {
	var out strings.Builder
	for word, next := range words(formula) {
		switch {
		case calls(" FILTER SORT ", word, next):
			word = "_xlfn._xlws." + strings.ToUpper(word)
		case calls(laterFunctions, word, next), calls(spillingFunctions, word, next):
			word = "_xlfn." + strings.ToUpper(word)
		}
		out.WriteString(word)
	}
	return out.String()
}

// checkFunctions refuses the functions that define names, and warns of one that would spill.
func (w *writing) checkFunctions(c cell) error {
	isFirst := true
	for word, next := range words(c.formula) {
		if calls(" LET LAMBDA ", word, next) {
			return fault.New(fault.Unsupported, "%s in %s defines names, which only a spreadsheet program can store. Write the formula without it.", word, c.at)
		}
		if isFirst && calls(spillingFunctions, word, next) && len(w.Warnings) == 0 {
			w.Warnings = []string{fmt.Sprintf("%s in %s gives only its first value. To fill the cells beside it, enter it again in a spreadsheet program", word, c.at)}
		}
		isFirst = false
	}
	return nil
}
