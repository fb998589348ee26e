// Package early paces the garbage collector as soon as it is imported. Main would be
// too late: the libraries' initializers alone set off a collection.
package early

import "kfeed/internal/collector"

func init() { collector.Pace() }
