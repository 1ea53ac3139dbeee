"""The workbench: the desks of `kheplab.desk`, shown in a browser by NiceGUI."""
