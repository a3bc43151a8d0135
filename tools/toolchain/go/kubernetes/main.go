// The published module lacks the generated files that its own main embeds. The provider runs without them.
package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

// Just enough for a Pulumi YAML program to declare a provider.
const schema = `{"name": "kubernetes", "version": "4.25.0", "provider": {"inputProperties": {"kubeconfig": {"type": "string"}}}}`

func main() {
	provider.Serve("kubernetes", "4.25.0", []byte(schema), nil)
}
