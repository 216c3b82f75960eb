"""What the two papers compare their own methods with. They are here to be measured, and not to be shipped."""
