package manual_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aksrest/internal/testenv"
)

// projectImports gives, for each package, those of the project that its source imports.
func projectImports(t *testing.T) map[string][]string {
	t.Helper()
	imports := map[string][]string{}
	for _, top := range []string{"bodies", "cmd", "internal"} {
		err := filepath.WalkDir(testenv.Root(top), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			if pkg, err := build.ImportDir(path, 0); err == nil {
				name, _ := filepath.Rel(testenv.Root("."), path)
				own := []string{}
				for _, imported := range pkg.Imports {
					if path, isOurs := strings.CutPrefix(imported, "aksrest/"); isOurs {
						own = append(own, path)
					}
				}
				imports[filepath.ToSlash(name)] = own
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return imports
}

func TestImportsPointDownTheArchitecturePage(t *testing.T) {
	rows := regexp.MustCompile("(?m)^\\| `((?:cmd|internal|bodies)[a-z/]*)` \\|").FindAllStringSubmatch(pages(t)["docs/architecture.md"], -1)
	// A package inside another has the same rank.
	rank := func(pkg string) int {
		return slices.IndexFunc(rows, func(row []string) bool { return strings.HasPrefix(pkg+"/", row[1]+"/") })
	}
	for pkg, imports := range projectImports(t) {
		if rank(pkg) < 0 {
			t.Errorf("%s is not on the architecture page", pkg)
		}
		for _, imported := range imports {
			if rank(imported) < rank(pkg) {
				t.Errorf("%s imports %s, which stands above it", pkg, imported)
			}
		}
	}
}

func TestTheEmulatorSharesNoRulesWithTheClient(t *testing.T) {
	imports := projectImports(t)["internal/emulator"]
	if len(imports) == 0 {
		t.Fatal("the emulator's imports were not found")
	}
	for _, imported := range imports {
		if imported != "internal/fault" && !strings.HasPrefix(imported, "internal/emulator/") {
			t.Errorf("the emulator imports %s", imported)
		}
	}
}
