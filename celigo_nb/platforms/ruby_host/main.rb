# Reads a Script Snap's Ruby and its documents from stdin, runs its hook, and writes the journal to stdout.
# The script shares this file's top level, so keep local variables out of it.

Encoding.default_external = Encoding::UTF_8

require_relative "java"
require_relative "journal"
require_relative "views"

module SnapHost
  class << self
    def main
      exit_with(Process.ppid)
      lines = STDIN.dup.binmode
      # The script and the programs that it starts must reach neither the documents nor the journal.
      STDIN.reopen(File::NULL)
      STDOUT.reopen(STDERR)
      streams = [PrintedLines.new(STDOUT, "INFO"), PrintedLines.new(STDERR, "WARN")]
      # While $stderr is the original, warn bypasses its write method.
      $stderr = STDERR.clone
      setup = Documents.parse(lines.gets)
      Documents.max_depth = setup["maxDepth"]
      define_globals(Input.new(lines), setup["parameters"])
      run(setup["code"], "<#{setup['name']}>")
      streams.each(&:finish)
      Journal.write("end")
      exit!(0)
    end

    private

    def exit_with(parent)
      Thread.new do
        # On Windows the parent's id never changes. Signal 0 does nothing, and raises once the process is gone.
        sleep 0.2 while Process.ppid == parent && Process.kill(0, parent)
        exit!(1)
      rescue SystemCallError
        exit!(1)
      end
    end

    def define_globals(input, parameters)
      $input, $output, $error, $log = input, Output.new("output", input), Output.new("error", input), Logger.new
      { input: $input, output: $output, error: $error, log: $log }.each do |name, value|
        Object.define_method(name) { value }
        Object.send(:private, name)
      end
      # Only eval can set a global by name. A script cannot spell any name but a word.
      parameters.each { |name, text| eval("->(value) { $_#{name} = value }").call(text) if name.match?(/\A[[:word:]]+\z/) }
    end

    def run(code, filename)
      scope = TOPLEVEL_BINDING
      scope.eval(code, filename, 1)
    rescue Exception => e
      Journal.write("refused", line_of(e, filename), Logger.described(e))
    else
      hook = $hook || (scope.local_variable_get(:hook) if scope.local_variable_defined?(:hook))
      return Journal.write("no_hook", hook.nil? ? "hook" : "execute") unless hook.respond_to?(:execute, true)

      call(hook, :execute, filename)
      Journal.write("next", 0)
      call(hook, :cleanup, filename) if hook.respond_to?(:cleanup, true)
    end

    def call(hook, method, filename)
      hook.__send__(method)
    rescue Exception => e
      Journal.write("script_error", line_of(e, filename), Logger.described(e))
    end

    def line_of(error, filename)
      places = [*error.backtrace, *(error.message.scrub if error.is_a?(SyntaxError))]
      places.join("\n").scrub[/^#{Regexp.escape(filename)}:(\d+)/, 1]
    end
  end
end

SnapHost.main
