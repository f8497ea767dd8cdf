package outline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

type sample struct{ name, source, want string }

func samples() []sample {
	return []sample{
		{"a.go", "package a\n\n// Sum adds.\nfunc (c *Cart[T]) Sum() {\n}\n\nconst (\n\tA = 1\n)\n\ntype Cart[T any] struct{}\n", "Cart.Sum 3-5, A 8-8, Cart 11-11"},
		{"a.py", "TAX = (\n1)\nclass Cart:\n    # Adds.\n    @cached\n    async def sum(self,\n):\n        return '''\ndef no():\n'''\n\n# Apart.\n\ndef main(): pass\n", "TAX 1-2, Cart 3-10, Cart.sum 4-10, main 14-14"},
		{"a.js", "const brace = /[}/]/\nCart.prototype.sum = function () {\n  return `${ {a: `}`}.a }`\n}\nmodule.exports = {\n  add(a) {},\n  drop: (a) => a,\n}\n", "brace 1-1, Cart.sum 2-4, module.exports 5-8, module.exports.add 6-6, module.exports.drop 7-7"},
		{"a.tsx", "export class Cart<T extends {a: 1}> {\n  @bound\n  sum(): {n: number} {\n    return <p>It's {a}'s</p>\n  }\n  #drop = () => {}\n}\ntype Id =\n  | 1\nexport default function () {}\n", "Cart 1-7, Cart.sum 2-5, Cart.#drop 6-6, Id 8-9, default 10-10"},
		{"a.rs", "//! Carts.\n#[derive(Debug)]\npub struct Cart<'a>(&'a str);\nimpl<'a> Sum<u8> for Cart<'a> {\n    /// Adds.\n    pub(crate) const fn sum() { '}'; r#\"\"}\"#; /* /* */ } */\n    }\n}\n", "Cart 2-3, Cart 4-8, Cart.sum 5-7"},
		{"A.java", "class Cart {\n  /** Adds. */\n  @Tag({1})\n  <T> int sum(T t) {\n  }\n  enum Size { S(1), L(2) {};\n    int n() {}\n  }\n  record Id(int n) {}\n}\n", "Cart 1-10, Cart.sum 2-5, Cart.Size 6-8, Cart.Size.n 7-7, Cart.Id 9-9"},
		{"a.c", "#define OPEN {\ntypedef struct {\n  int n;\n} cart;\nstatic struct item *\nsum(void) {\n#if A\n  if (a) {\n#else\n  if (b) {\n#endif\n  }\n}\ntypedef int (*visit)(int);\n", "OPEN 1-1, cart 2-4, sum 5-13, visit 14-14"},
		{"a.cpp", "namespace shop {\nclass API Cart : Base<int> {\n public:\n  Cart() : n{1}, m(2) {\n  }\n  bool operator==(Cart) const;\n};\ntemplate <class T>\nint Box<T>::sum() { R\"x(})x\"; 1'0; }\n}\n", "shop 1-10, shop.Cart 2-7, shop.Cart.Cart 4-5, shop.Cart.operator== 6-6, shop.Box.sum 8-9"},
		{"a.lua", "-- Adds.\nfunction Cart:sum()\n  for i = 1, 2 do x = [=[ end ]=] end --[[\nend ]]\nend\nlocal drop = function() end\n", "Cart.sum 1-5, drop 6-6"},
		{"a.md", "---\ntitle: x\n---\n# Shop\n```\n# no\n```\nCarts, large\n---\ntext\n\n# End\n", "Shop 4-10, Carts, large 8-10, End 12-12"},
	}
}

func listed(o Outline) string {
	var parts []string
	for _, d := range o {
		parts = append(parts, fmt.Sprintf("%s %d-%d", d.FullName(), d.First, d.Last))
	}
	return strings.Join(parts, ", ")
}

func TestEachLanguage(t *testing.T) {
	for _, s := range samples() {
		for _, ending := range []string{"\n", "\r\n"} {
			if got := listed(Parser(s.name)(strings.ReplaceAll(s.source, "\n", ending))); got != s.want {
				t.Errorf("%s with %q:\ngot  %s\nwant %s", s.name, ending, got, s.want)
			}
		}
	}
}

func TestBrokenCodeGivesLinesThatExist(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for _, s := range samples() {
		for range 300 {
			source := s.source
			for range 1 + dice.IntN(4) {
				source = source[:dice.IntN(len(source)+1)] + s.source[dice.IntN(len(s.source)+1):]
			}
			for _, d := range Parser(s.name)(source) {
				if d.First < 1 || d.Last < d.First || d.Last > strings.Count(source, "\n")+1 {
					t.Fatalf("%s: %+v in %q", s.name, d, source)
				}
			}
		}
	}
}

func TestNames(t *testing.T) {
	o := Parser("a.cpp")("int sum(int);\nint sum(char);\nstruct Cart {\n  int sum();\n  int drop();\n};\n")
	for name, want := range map[string]string{"sum": "sum 1-1, sum 2-2", "Cart::sum": "Cart.sum 4-4", "drop()": "Cart.drop 5-5", "rop": ""} {
		if got := listed(o.Named(name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if got := o.Near("dorp", 1); !slices.Equal(got, []string{"Cart.drop"}) {
		t.Errorf("near: got %q", got)
	}
}
