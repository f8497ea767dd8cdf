package policy

import (
	"os"
	"path/filepath"
	"testing"

	"tend/internal/config"
)

func TestAGrantForReadingCoversNoWritingOrRunning(t *testing.T) {
	for granted, want := range map[string]map[string][]string{
		"sed -n 1p a": {
			"passes": {"sed -n '10,20p;/we/I{=;p}' web.txt", "sed -E -e 's/a[/]w/e/g' -e '$d' a", "sed 's|we|e|' a"},
			"asks": {
				"sed -i s/a/b/ a", "sed -ni p a", "sed -n p a --in-pl", "sed -n 'w b' a", "sed 's/a/b/w b' a", "sed -n '1e date' a", "sed s/a/b/e a",
				"sed -ne p -e 'W b' a", "sed --expression='w b' a", "sed -f script a", "sed -l 5 'w b' a", "sed -n $x a", "sed -n p a | xargs sed -n p",
			},
		},
		"sed -i s/a/b/ a":         {"passes": {"sed -i s/c/d/ b"}, "asks": {"sed -i '1e date' a"}},
		"find . -name a":          {"passes": {"find src -type f"}, "asks": {"find . -delete", "find . -fprint b", "find . -exec rm {} +"}},
		"sort a":                  {"passes": {"sort -rn b"}, "asks": {"sort -o a a", "sort -uo a a", "sort --out=a a", "sort --compress-program=x a"}},
		"uniq a":                  {"passes": {"uniq -c -f 1 b"}, "asks": {"uniq a b"}},
		"tar tf a.tar":            {"passes": {"tar -tvf b.tar"}, "asks": {"tar xf a.tar", "tar -cf a.tar .", "tar tf a.tar -I x"}},
		"unzip -l a.zip":          {"passes": {"unzip -l b.zip"}, "asks": {"unzip a.zip"}},
		"git diff --stat":         {"passes": {"git diff HEAD~ -- a"}, "asks": {"git diff --output=a", "git diff --ext-diff"}},
		"git grep a":              {"passes": {"git grep -n b"}, "asks": {"git grep -Orm a"}},
		"git branch":              {"passes": {"git branch -vv", "git branch --list 'a*'"}, "asks": {"git branch new", "git branch -d a", "git branch -m a"}},
		"git tag":                 {"passes": {"git tag -l 'v*'"}, "asks": {"git tag v1", "git tag -d v1"}},
		"git remote":              {"passes": {"git remote -v"}, "asks": {"git remote remove a", "git remote -v add a b"}},
		"git config user.name":    {"asks": {"git config user.name A", "git config user.name --unset"}},
		"git apply --check a":     {"passes": {"git apply --check b"}, "asks": {"git apply a", "git apply --check --apply a"}},
		"black --check .":         {"passes": {"black --check src"}, "asks": {"black ."}},
		"npx eslint .":            {"passes": {"npx eslint src"}, "asks": {"npx eslint . --fix"}},
		"gofmt -l .":              {"asks": {"gofmt -l -w ."}},
		"rg a":                    {"passes": {"rg -i --pretty b"}, "asks": {"rg --pre rm a"}},
		"python3 -m pip list":     {"asks": {"python3 -m pip install a"}},
		"env; ls | xargs -t grep": {"passes": {"env -u A grep -C 3 a"}, "asks": {"env rm a", "ls | xargs -t rm", "env -C / ls"}},
	} {
		p := commandPolicy(t, Ask, config.Rules{})
		if err := p.Answered(command(granted), Answer{Key: Prefix}); err != nil {
			t.Fatal(err)
		}
		want["passes"] = append(want["passes"], granted)
		checkOutcomes(t, p, want)
	}
}

func TestARuleForReadingCoversNoWritingOrRunning(t *testing.T) {
	checkOutcomes(t, commandPolicy(t, Ask, config.Rules{Allow: config.RuleList{Commands: []string{"awk", "perl -ne", "sed -i"}}}), map[string][]string{
		"passes": {"awk '$1 > 2 || $2 {print $1}' a", "sed -i s/a/b/ a"},
		"asks":   {`awk '{print > "b"}' a`, `awk 'BEGIN {system("date")}'`, "awk -i inplace 1 a", "perl -ne print -i a"},
	})
}

func TestACdWithinTheRootsNeedsNoRule(t *testing.T) {
	t.Setenv("CDPATH", "")
	p := commandPolicy(t, Ask, config.Rules{Allow: config.RuleList{Commands: []string{"ls", "./build"}}})
	if err := os.Symlink(t.TempDir(), filepath.Join(p.stop.root, "out")); err != nil {
		t.Skip(err)
	}
	checkOutcomes(t, p, map[string][]string{
		"passes": {"cd sub && ls", "(cd 'a b'; ls); cd ./c/d && ls", "cd " + p.stop.root + " && ls", "cd . && ./build"},
		"asks": {
			"cd sub && touch m", "cd .. && ls", "cd / && ls", "cd && ls", "cd - && ls", "cd ~ && ls", "cd $x && ls", "cd out && ls", "cd out/../x && ls",
			"cd missing; cd ..; ls", "cd sub && ./build",
		},
	})
}
