"""What differs between ML frameworks, read from the files in frameworks/, and the choice of an official build."""
