name: contiv
description: Contiv on a cluster that still runs Docker, with a tenant of its own.
runtime: nodejs
