package localpg

import (
	"fmt"
	"maps"

	"outcry/internal/platform/machine"
)

// settings are sized for a steady stream of inserts, on a machine shared with the server.
func (s *Server) settings() map[string]string {
	megabytes := func(share, least, most int64) string {
		return fmt.Sprintf("%dMB", min(max(machine.Memory()>>20/share, least), most))
	}
	settings := map[string]string{
		"listen_addresses":        "",
		"port":                    s.port(),
		"unix_socket_permissions": "0700",
		"max_connections":         "200",
		"timezone":                "UTC",

		"fsync":              "on",
		"synchronous_commit": "on",
		"full_page_writes":   "on",

		"shared_buffers":       megabytes(8, 64, 4096),
		"effective_cache_size": megabytes(2, 128, 1<<20),
		"maintenance_work_mem": megabytes(64, 32, 512),
		"work_mem":             megabytes(512, 4, 32),
		"wal_buffers":          megabytes(256, 4, 64),

		// Each checkpoint makes every page touched after it go to the log in
		// full, so they are rare; these two also bound recovery from a crash.
		"max_wal_size":       "4GB",
		"checkpoint_timeout": "10min",
		"min_wal_size":       "512MB", // a recycled segment costs a commit no allocation

		"jit":              "off", // compiling takes longer than any of our queries
		"random_page_cost": "1.1",
		"log_checkpoints":  "off",
	}
	if s.config.Port != 0 {
		settings["listen_addresses"] = "127.0.0.1"
	}
	maps.Copy(settings, s.config.Settings)
	return settings
}
