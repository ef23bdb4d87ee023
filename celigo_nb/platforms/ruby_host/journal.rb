# Tells the parent what the script does, logs and prints. celigo_nb/platforms/journal.py has the format.
module SnapHost
  module Journal
    LOCK = Mutex.new
    FILE = STDOUT.dup.binmode
    # The parent may kill this process at any moment.
    FILE.sync = true

    def self.write(kind, word = nil, value = nil)
      write_json(kind, word, Documents.json(value))
    end

    def self.write_json(kind, word, json)
      LOCK.synchronize { FILE.write("#{kind}\t#{word || '-'}\t#{json}\n") }
      nil
    end
  end

  # A script's `log`: as slf4j's logger, with every level on.
  class Logger
    extend JavaNames

    def self.described(error)
      "#{error.class.to_s.delete_prefix('SnapHost::')}: #{Documents.readable(error.message).strip}"
    end

    %w[Trace Debug Info Warn Error].each do |level|
      define_method("is#{level}Enabled") { true }
      define_method(level.downcase) do |message, *values|
        cause = values.last.is_a?(Exception) ? "\n#{text(values.pop)}" : ""
        filled = text(message).gsub("{}") { |mark| values.empty? ? mark : text(values.shift) }
        Journal.write("log", level.upcase, filled + cause)
      end
    end
    add_ruby_names

    private

    def text(value)
      return Logger.described(value) if value.is_a?(Exception)

      value.nil? ? "null" : Documents.readable(value.to_s)
    end
  end

  # Takes over a standard stream, and logs each line printed to it.
  class PrintedLines
    def initialize(stream, level)
      @level, @pending = level, "".b
      stream.define_singleton_method(:write, &method(:write))
    end

    def write(*parts)
      data = parts.map { |part| part.to_s.b }.join
      @pending << data
      if data.include?("\n")
        *lines, @pending = @pending.split("\n", -1)
        lines.each { |line| Journal.write("log", @level, Documents.readable(line)) }
      end
      data.bytesize
    end

    def finish
      write("\n") unless @pending.empty?
    end
  end
end
