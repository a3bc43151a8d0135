// The published module lacks the generated files that its own main embeds. The provider runs without them.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

func main() {
	provider.Serve("kubernetes", "4.25.0", []byte("{}"), nil)
}
