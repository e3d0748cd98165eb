// Locate prints the PostgreSQL server that outcry would run, and fails if
// there is none. The Makefile asks it before installing one.
package main

import (
	"fmt"
	"log"
	"os"

	"outcry/internal/store/localpg"
)

func main() {
	path, err := localpg.Tool(os.Getenv("OUTCRY_POSTGRES_BIN"), "postgres", 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
