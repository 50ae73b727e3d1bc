# Completion of brio's command line, for bash-completion. Made from brio's tables of options.
# shellcheck shell=bash

# Sets offer, words and needs_value for a flag or job option.
_brio_describe() {
	case $1 in
@bash_values@
	esac
}

_brio_offer() {
	mapfile -t COMPREPLY < <(compgen "$@" -- "$cur")
}

_brio_value() {
	local job_options=(
@option_names@
	)

	case $offer in
	words) _brio_offer -W "$words" ;;
	list)
		local before=${cur%"${cur##*,}"}
		cur=${cur##*,}
		_brio_offer -P "$before" -W "$words"
		;;
	files) _filedir ;;
	folders) _filedir -d ;;
	hosts)
		_known_hosts_real -a -- "$cur"
		_filedir
		;;
	commands) _brio_offer -c ;;
	options) _brio_offer -W "${job_options[*]}" ;;
	settings) _brio_offer -S = -W "${job_options[*]}" ;;
	esac
}

# Sets subcommand to the first word that is no flag or value.
_brio_first_operand() {
	local i offer needs_value
	for ((i = 1; i < cword; i++)); do
		if [[ ${line[i]} != -* ]]; then
			subcommand=${line[i]}
			return
		fi
		needs_value=false
		_brio_describe "${line[i]}"
		if $needs_value; then ((i++)); fi
	done
}

# Offers the flags and job options that the subcommand takes.
_brio_flags() {
	local names options=(
@bash_options@
	)

	case $subcommand in
@bash_subcommand_flags@
	esac
	_brio_offer -W "${names[*]}"
}

_brio() {
	local cur prev words cword split offer=nothing needs_value=false subcommand=
	_init_completion -s || return
	local line=("${words[@]}") subcommands=(
@subcommand_names@
	)

	_brio_describe "$prev"
	if $split || { $needs_value && [[ $cur != --* ]]; }; then
		_brio_value
	elif [[ $cur == -* ]]; then
		_brio_first_operand
		_brio_flags
	else
		_brio_first_operand
		case $subcommand in
		quick) if [[ $cur == /dev/* ]]; then _filedir; else _filedir -d; fi ;;
		check)
			[[ $prev != check ]] || _brio_offer -W 'etcd etcd-heavy postgres vm'
			_filedir
			;;
		help)
			offer=options
			_brio_value
			_brio_offer -W "${COMPREPLY[*]} ${subcommands[*]}"
			;;
		record) if [[ $prev == -- ]]; then _brio_offer -c; else _filedir; fi ;;
		'') _brio_offer -W "${subcommands[*]} help" && _filedir ;;
		*) _filedir ;;
		esac
	fi
	[[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -F _brio brio brio-mpi
