"""A notebook workbench for tensor compilers. In IPython, start with `%load_ext pten_repl`."""

from pten_repl.ir import services

services.to_text.provide("pten_repl.text.printing:to_text")
services.install_builtin.provide("pten_repl.dialects.registry:install")
services.builtin_names.provide("pten_repl.dialects.registry:names")
services.tensor_operator.provide("pten_repl.dialects.pd_op.operators:apply_operator")
services.cell_name.provide(str)
services.describe.provide("pten_repl.views.showing:renderable")
services.mime_bundle.provide("pten_repl.views.showing:mime_bundle")
