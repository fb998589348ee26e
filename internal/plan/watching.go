package plan

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"strings"
	"time"

	"kfeed/internal/monitor"
)

func (f *Flags) planWatching(d *draft) {
	every := time.Duration(f.progress.value)
	d.refuseFlags(every < monitor.ShortestInterval, "must be at least "+monitor.ShortestInterval.String(), "give a longer time, as in --progress 10s", &f.progress)
	d.plan.Monitor = monitor.Options{
		Progress: every,
		Metrics:  parsed(d, &f.metrics, parseListenAddress, "write it as in --metrics 9464, or as 0.0.0.0:9464 to serve other machines too"),
	}
	d.plan.Report.NoLiveLine = f.progress.given()
}

// parseListenAddress reads [HOST:]PORT. Unless a host is named, it is loopback.
func parseListenAddress(text string) (string, error) {
	if !strings.Contains(text, ":") {
		text = ":" + text
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		return "", errors.New("it is not PORT, HOST:PORT or [IPV6]:PORT")
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", errors.New("the port must be a number from 0 to 65535")
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}
