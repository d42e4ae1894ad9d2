package main

// learnCommands are the part of the grammar that fits and uses models.
type learnCommands struct {
	Steps     stepsCmd     `cmd:"" group:"Learn:" help:"List the steps of a pipeline, with their options."`
	Eval      evalCmd      `cmd:"" group:"Learn:" help:"Measure the accuracy of methods over splits of labelled data."`
	Verify    verifyCmd    `cmd:"" group:"Learn:" help:"Measure how well methods tell same from different, over folds of pairs."`
	Fit       fitCmd       `cmd:"" group:"Learn:" help:"Learn a model and save it."`
	Predict   predictCmd   `cmd:"" group:"Learn:" help:"Label data with a saved model."`
	Transform transformCmd `cmd:"" group:"Learn:" help:"Map data into the space that a model has learned."`
	Potato    potatoCmd    `cmd:"" group:"Learn:" help:"Find the trials that are artefacts, by their distance from the mean."`
}
