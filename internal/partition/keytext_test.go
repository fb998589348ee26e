package partition

import "testing"

func TestRulesNameJSONKeysByTheirText(t *testing.T) {
	routes := []Rule{{"a", 1}, {"7", 2}, {"eu:7", 3}, {`"b"`, 4}, {"b", 5}, {"", 6}}
	p := New(Options{Routes: routes, KeysAreJSON: true})
	for key, want := range map[string]int32{
		`a`: 1, `"a"`: 1, `"\u0061"`: 1, `{"id":"a"}`: 1, `7`: 2, `{"id":7}`: 2, `{"id":"7"}`: 2,
		`{"region": "eu", "id": 7}`: 3, `"b"`: 4, `""`: 6, `{}`: 0, `"c"`: 0, `["a"]`: 0, `"a`: 0,
	} {
		if rule, found := p.ruleFor([]byte(key)); found != (want != 0) || found && rule.N != want {
			t.Errorf("%s goes to %d, want %d", key, rule.N, want)
		}
	}
	if _, found := p.ruleFor(nil); found {
		t.Error("a null key has a rule")
	}
	if _, found := New(Options{Routes: routes}).ruleFor([]byte(`"a"`)); found {
		t.Error("the quotes of a key that is not JSON were dropped")
	}
}
