module trueflame

go 1.26
