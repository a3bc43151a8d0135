"""The config key `style` names the module that declares the components."""

import importlib

import pulumi

importlib.import_module(pulumi.Config().require("style"))
