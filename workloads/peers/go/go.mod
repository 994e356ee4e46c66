module schedlab/peer

go 1.19
