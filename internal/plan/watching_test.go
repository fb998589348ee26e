package plan

import "testing"

func TestMetricsStayOnLoopbackUnlessAHostIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"9464": "127.0.0.1:9464", ":9464": "127.0.0.1:9464", "0": "127.0.0.1:0",
		"0.0.0.0:9464": "0.0.0.0:9464", "[::1]:9464": "[::1]:9464", "localhost:9464": "localhost:9464",
		"": "", "localhost": "", "localhost:": "", "65536": "", "-1": "", "::1": "", "http://localhost:9464": "", "localhost:http": "",
	} {
		if got, err := parseListenAddress(text); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}
