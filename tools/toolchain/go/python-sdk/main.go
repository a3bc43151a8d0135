// Usage: python-sdk SCHEMA FOLDER
//
// Runs the generator behind `pulumi package gen-sdk --language python`. The CLI reaches it through the language
// host, and the one that can be built from Go modules is older than that call.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func main() {
	text, err := os.ReadFile(os.Args[1])
	check(err)
	var spec schema.PackageSpec
	check(json.Unmarshal(text, &spec))
	pkg, problems, err := schema.BindSpec(spec, nil, schema.ValidationOptions{})
	check(err)
	if len(problems) > 0 {
		log.Fatal(problems)
	}
	files, err := python.GeneratePackage("pulumi-language-python", pkg, nil, nil)
	check(err)
	for name, content := range files {
		file := filepath.Join(os.Args[2], name)
		check(os.MkdirAll(filepath.Dir(file), 0o755))
		check(os.WriteFile(file, content, 0o644))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
