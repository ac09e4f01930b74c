# Runs in the traffic pod, under busybox. An annotation lists the calls to make, each as
# ID,ADDRESS,PORT,PAUSE,HOST,PATH, and the log gets a line for each attempt.
set -f
trap 'exit 0' TERM

# An application that is draining may answer its readiness path with 503, and that is an answer.
# A proxy in front of a server that has gone answers 502 or 504, and Envoy says so in a 503.
get='
printf "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: podproof\r\nConnection: close\r\n\r\n" "$2" "$1"
read -r -t 10 _ status _ || exit 3
while read -r -t 1 line; do :; done
case "$status $line" in 502* | 504* | "503 upstream connect"* | "503 no healthy"*) exit 3 ;; esac
'

call() {
  while :; do
    read -r began _ </proc/uptime
    if [ -n "$6" ]; then
      nc -w 3 "$2" "$3" -e sh -c "$get" get "$5" "$6"
    else
      nc -w 3 "$2" "$3" -e true
    fi 2>/dev/null
    code=$?
    read -r ended _ </proc/uptime
    echo "$1 $began $ended $code"
    sleep "$4"
  done
}

running=' '
while :; do
  wanted=$(cat /podproof/calls)
  kept=' '
  for job in $running; do
    case " $wanted " in *" ${job#*=} "*) kept="$kept$job " ;; *) kill "${job%%=*}" ;; esac
  done
  for order in $wanted; do
    case $kept in *"=$order "*) continue ;; esac
    (IFS=, && set -- $order && unset IFS && call "$@") &
    kept="$kept$!=$order "
  done
  running=$kept
  read -r now _ </proc/uptime
  echo "clock $now $now 0"
  sleep 0.1
done
