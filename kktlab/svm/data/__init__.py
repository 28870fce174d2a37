"""From a file of labelled data to the numbers that an SVM is trained on."""
