description: What an organisation allows in its pod networks.
runtime: nodejs
