package arc

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLayOver(t *testing.T) {
	for _, tc := range []struct{ name, own, entries, want string }{
		{"dots nest unless escaped", `{}`, `{"a.b":"x","a.c\\.d":"y"}`, `{"a":{"b":"x","c.d":"y"}}`},
		{"switches and integers lose their quotes", `{}`, `{"a":"True","b":"-3","c":"007","d":"1.30","e":false}`, `{"a":true,"b":-3,"c":"007","d":"1.30","e":false}`},
		{"commas", `{}`, `{"a":"x\\,y","b":"{1,p\\,q}"}`, `{"a":"x,y","b":[1,"p,q"]}`},
		{"indexes", `{}`, `{"a[0].b":"x","a[1].b":"y"}`, `{"a":[{"b":"x"},{"b":"y"}]}`},
		{"the service wins", `{"a":"ours"}`, `{"a":"theirs"}`, `{"a":"theirs"}`},
		{"our text stays text", `{"a":"2026","b":"true"}`, `{"a":"2026","b":"true"}`, `{"a":"2026","b":"true"}`},
		{
			"a marker's value is not read as --set would", `{"global":{"noProxy":"a\\,b,redacted:proxy:no_proxy"}}`, `{"copy":"redacted:proxy:no_proxy\\,.svc"}`,
			`{"global":{"noProxy":"a\\,b,redacted:proxy:no_proxy"},"copy":"a\\,b,redacted:proxy:no_proxy,.svc"}`,
		},
		{"a marker without a value is empty", `{}`, `{"a":"redacted:proxy:http_proxy"}`, `{"a":""}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			values := tree(t, tc.own)
			if err := layOver(values, tree(t, tc.entries)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tree(t, tc.want), values); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLayOverRefusesAValueWithNoPlace(t *testing.T) {
	if err := layOver(tree(t, `{}`), tree(t, `{"a[9]":"x"}`)); err == nil {
		t.Error("an index past the end was accepted")
	}
}
