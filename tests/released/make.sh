#!/bin/sh
# How saved/ was made: run in this folder, with the `sepset` of commit 4106568 on the PATH.
# The files stand for what users have on disk, so never remake them with a later version.
set -eu
cd saved
samples=../../../sample_data
garden="$samples/garden.csv --columns Season,Rain,Sprinkler,WetGrass,Slippery,Compost"
small="$samples/garden.csv --columns Rain,Sprinkler,WetGrass,Slippery"

# save NAME EXTENSIONS COMMAND...: one result as JSON, and in each of the other formats.
save() {
  name=$1 outputs="-o $1.json"
  for extension in $2; do outputs="$outputs -o $name.$extension"; done
  shift 2
  sepset "$@" -q $outputs
}

all="dot csv adj.csv graphml txt dagitty"
save cpdag "$all" pc $garden --explain Rain,Slippery
save dag "$all bnlearn bif" k2 $small --dag
save pdag "$all" pc $samples/garden.csv --columns Season,Rain,WetGrass,Compost,Growth \
  --require 'Rain->WetGrass'
save markov "$all" mn-l1 $small --lambda 0.02
save bootstrap "$all" pc $garden --bootstrap 10 --alpha 0.2
save markov-gaussian "" mn-l1 $samples/linear.csv --columns X0,X1,X2,X3
save markov-greedy "" mn-greedy $small
save hidden "" fci --oracle $samples/confounded.dot --hide Stress
# This graph is wrong, so there are witnesses, and the exit status is 1.
echo "digraph { Rain -> Sprinkler -> Slippery -> WetGrass }" |
  save verdict "" check-faithful $small --graph - || [ $? = 1 ]

awk -F, 'NR == 1 {print "X0,X1,Side"} NR > 1 {print $1 "," $2 "," ($2 + $3 < 0 ? "left" : "right")}' \
  $samples/linear.csv | save markov-mixed "" mn-l1 - --lambda 0.05

save pag "$all" convert - <<'END'
from,to,type
A,B,directed
B,C,bidirected
D,C,circle-arrow
D,E,circle-circle
F,E,tail-circle
F,G,undirected
Alone,,
END

{
  printf '%s\n' '"say ""hi""","a,b",温度,=1+1,back\slash,<b>,->,007'
  tail -n +2 $samples/garden.csv
} | save names "dot csv adj.csv graphml dagitty bnlearn bif" pc - --dag
