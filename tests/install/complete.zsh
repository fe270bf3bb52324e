# complete.zsh FOLDER LINE EXPECTED: types LINE and a tab in a real zsh, until EXPECTED appears.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; echo re''ady"
zpty -r shell screen '*ready*'
zpty -w -n shell "$2"$'\t'
zpty -r -m shell screen "*$3*"
