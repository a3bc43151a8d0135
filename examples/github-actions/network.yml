# Copy this to .github/workflows/, and policy.json to the root of your Pulumi project.
name: Network

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

concurrency:
  group: network-${{ github.ref }}
  cancel-in-progress: true

jobs:
  preview:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    env:
      PULUMI_STACK: prod
      PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      # With no command, this only installs the CLI.
      - uses: pulumi/actions@v6
      - run: npm ci

      # A preview dials no host. Calico, Contiv and Multus need a kubeconfig.
      - name: Enforce the policies
        run: pulumi preview --policy-pack node_modules/pulumi-podnet/policy-pack --policy-pack-config policy.json

      - name: Describe the changes
        run: |
          pulumi preview --json >"$RUNNER_TEMP/preview.json"
          npx --no podnet diff "$RUNNER_TEMP/preview.json" --format markdown >>"$GITHUB_STEP_SUMMARY"

      - name: Stop what interrupts traffic
        if: ${{ !contains(github.event.pull_request.labels.*.name, 'disruption-accepted') }}
        run: npx --no podnet diff "$RUNNER_TEMP/preview.json" --fail-on disruptive
